//! From a template's text to its tree.

use super::error::{Result, fail};
use crate::text::quoted;
use serde_json::Value;

const DEEPEST: usize = 32;
/// Actions and operands in one string. Each takes a hundred times the memory of its text.
const MOST_PARTS: usize = 10_000;

#[derive(Clone, Debug)]
pub enum Node {
    Text(String),
    Print(Pipeline),
    /// `if`, or `with` when it rebinds the dot.
    Branch {
        rebinds: bool,
        test: Pipeline,
        then: Vec<Node>,
        otherwise: Vec<Node>,
    },
}

/// Commands joined by `|`, each a list of operands.
pub type Pipeline = Vec<Vec<Operand>>;

#[derive(Clone, Debug)]
pub enum Operand {
    Literal(Value),
    Fields { from_root: bool, names: Vec<String> },
    Function(&'static str),
    Group(Pipeline),
}

/// What ended a run of nodes.
#[derive(PartialEq)]
enum Stop {
    Input,
    Else,
    End,
}

struct Parser<'a> {
    rest: &'a str,
    parts: usize,
}

pub fn parse(source: &str) -> Result<Vec<Node>> {
    match (Parser {
        rest: source,
        parts: 0,
    })
    .nodes(0)?
    {
        (nodes, Stop::Input) => Ok(nodes),
        _ => fail("an else or end has no if"),
    }
}

impl<'a> Parser<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn count_part(&mut self) -> Result<()> {
        self.parts += 1;
        if self.parts > MOST_PARTS {
            return fail(format!(
                "it has more than {MOST_PARTS} actions and operands"
            ));
        }
        Ok(())
    }

    fn peek_word(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        let end = self
            .rest
            .find(|c: char| !c.is_alphanumeric() && !"_.$".contains(c))
            .unwrap_or(self.rest.len());
        &self.rest[..end]
    }

    fn close(&mut self) -> Result<()> {
        self.rest = self.rest.trim_start();
        if self.eat("-}}") {
            self.rest = self.rest.trim_start();
        } else if !self.eat("}}") {
            return fail("an action is not closed with }}");
        }
        Ok(())
    }

    fn nodes(&mut self, depth: usize) -> Result<(Vec<Node>, Stop)> {
        let mut nodes = Vec::new();
        while let Some((mut text, action)) = self.rest.split_once("{{") {
            self.rest = action;
            self.count_part()?;
            if self.eat("- ") {
                text = text.trim_end();
            }
            nodes.push(Node::Text(text.to_owned()));
            match self.peek_word() {
                "end" if self.eat("end") => return self.close().map(|()| (nodes, Stop::End)),
                "else" if self.eat("else") => return Ok((nodes, Stop::Else)),
                "if" | "with" => nodes.push(self.branch(depth + 1)?),
                "" if self.eat("/*") => {
                    self.rest = self.rest.split_once("*/").map_or("", |(_, rest)| rest);
                    self.close()?;
                }
                _ => {
                    nodes.push(Node::Print(self.pipeline(depth)?));
                    self.close()?;
                }
            }
        }
        nodes.push(Node::Text(std::mem::take(&mut self.rest).to_owned()));
        Ok((nodes, Stop::Input))
    }

    fn branch(&mut self, depth: usize) -> Result<Node> {
        let rebinds = !self.eat("if") && self.eat("with");
        let test = self.pipeline(depth)?;
        self.close()?;
        let (then, stop) = self.nodes(depth)?;
        let (otherwise, stop) = match stop {
            Stop::Else if matches!(self.peek_word(), "if" | "with") => {
                (vec![self.branch(depth + 1)?], Stop::End)
            }
            Stop::Else => self.close().and_then(|()| self.nodes(depth))?,
            stop => (Vec::new(), stop),
        };
        if stop != Stop::End {
            return fail("an if or with has no end in the same string");
        }
        Ok(Node::Branch {
            rebinds,
            test,
            then,
            otherwise,
        })
    }

    fn pipeline(&mut self, depth: usize) -> Result<Pipeline> {
        if depth > DEEPEST {
            return fail(format!("it nests deeper than {DEEPEST} levels"));
        }
        let mut commands = Vec::new();
        let mut command = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            let ends = self.rest.is_empty()
                || ["}}", "-}}", ")"]
                    .iter()
                    .any(|end| self.rest.starts_with(end));
            if !ends && !self.eat("|") {
                command.push(self.operand(depth)?);
                continue;
            }
            if command.is_empty() {
                return fail("an action has no value");
            }
            commands.push(std::mem::take(&mut command));
            if ends {
                return Ok(commands);
            }
        }
    }

    fn operand(&mut self, depth: usize) -> Result<Operand> {
        self.count_part()?;
        if self.eat("(") {
            let group = self.pipeline(depth + 1)?;
            return if self.eat(")") {
                Ok(Operand::Group(group))
            } else {
                fail("a parenthesis is not closed")
            };
        }
        if self.eat("`") {
            let Some((text, rest)) = self.rest.split_once('`') else {
                return fail("a string is not closed");
            };
            self.rest = rest;
            return Ok(Operand::Literal(text.into()));
        }
        // How a string in quotes is spelt in a container's JSON.
        if self.eat("\\\"") {
            return match self
                .rest
                .split_once("\\\"")
                .filter(|(text, _)| !text.contains('\\'))
            {
                Some((text, rest)) => {
                    self.rest = rest;
                    Ok(Operand::Literal(text.into()))
                }
                None => fail("a string is not closed, or has an escape; write it in back quotes"),
            };
        }
        if self.rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
            let Some(Ok(text)) = strings.next() else {
                return fail("a string is not closed, or has a bad escape");
            };
            self.rest = &self.rest[strings.byte_offset()..];
            return Ok(Operand::Literal(text.into()));
        }
        let word = self.peek_word();
        self.eat(word);
        if word.starts_with('.') || word == "$" || word.starts_with("$.") {
            let names = word
                .split('.')
                .skip(1)
                .filter(|name| !name.is_empty())
                .map(str::to_owned);
            return Ok(Operand::Fields {
                from_root: word.starts_with('$'),
                names: names.collect(),
            });
        }
        if let Some(function) = FUNCTIONS.iter().find(|function| **function == word) {
            return Ok(Operand::Function(function));
        }
        match (word.parse::<i64>(), word.parse::<bool>()) {
            (Ok(number), _) => Ok(Operand::Literal(number.into())),
            (_, Ok(flag)) => Ok(Operand::Literal(flag.into())),
            _ if word.is_empty() => fail("an action has a character that does not belong there"),
            _ => fail(format!(
                "{} is not supported; use fields, if, with, or {}",
                quoted(word),
                FUNCTIONS.join(", ")
            )),
        }
    }
}

pub const FUNCTIONS: &[&str] = &["and", "eq", "index", "len", "ne", "not", "or", "printf"];
