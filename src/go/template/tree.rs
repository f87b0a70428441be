//! A template, once it has been read.

use serde_json::Value;

#[derive(Clone, Debug)]
pub enum Node {
    Text(String),
    /// It prints its value, unless it gives that to a variable.
    Action(Pipeline),
    Block(Block),
    Break,
    Continue,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub keyword: Keyword,
    pub head: Pipeline,
    pub body: Vec<Node>,
    pub otherwise: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keyword {
    If,
    With,
    Range,
}

#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    /// Those that get its value.
    pub variables: Vec<String>,
    /// With `=`: the variables exist already.
    pub reassigns: bool,
    /// Joined by `|`, each a list of operands.
    pub commands: Vec<Vec<Operand>>,
}

#[derive(Clone, Debug)]
pub enum Operand {
    Literal(Value),
    Fields { of: Start, names: Vec<String> },
    Function(&'static str),
}

/// What a chain of fields starts from.
#[derive(Clone, Debug)]
pub enum Start {
    Dot,
    /// With its `$`.
    Variable(String),
    Group(Pipeline),
}
