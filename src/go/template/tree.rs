//! A template, once it has been read.

use serde_json::Value;

#[derive(Clone, Debug)]
pub enum Node {
    Text(String),
    /// An action, which prints its value unless it gives that to a variable.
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
    /// The variables that get the pipeline's value.
    pub variables: Vec<String>,
    /// Whether the pipeline assigns with `=` to variables that exist, and does not declare them.
    pub reassigns: bool,
    /// The commands that `|` joins, each a list of operands.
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
    /// A variable, by its name with the `$`.
    Variable(String),
    Group(Pipeline),
}
