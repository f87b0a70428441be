//! Parses a template's text into a syntax tree.

use super::{
    error::{Result, fail},
    functions::BUILT_IN,
    tree::{Block, Keyword, Node, Operand, Pipeline, Start},
};
use crate::text::quoted;
use serde_json::Value;

const DEEPEST: usize = 32;
/// The most actions and operands in one string. Each takes a hundred times the memory of its text.
const MOST_PARTS: usize = 10_000;

/// What a template may use besides Go's own language.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub functions: &'static [&'static str],
    /// Whether a string may be in escaped double quotes, as it is spelled inside a JSON string. Go
    /// refuses that.
    pub escaped_quotes: bool,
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
    extras: Extras,
    /// The variables that are in scope at this point.
    variables: Vec<&'a str>,
    /// How many `range` blocks are open at this point.
    ranges: usize,
}

pub fn parse(source: &str, extras: Extras) -> Result<Vec<Node>> {
    let mut parser = Parser {
        rest: source,
        parts: 0,
        extras,
        variables: vec!["$"],
        ranges: 0,
    };
    match parser.nodes(0)? {
        (nodes, Stop::Input) => Ok(nodes),
        _ => fail("an else or end has no if"),
    }
}

fn names(chain: &str) -> Vec<String> {
    let all = chain.split('.').skip(1).filter(|name| !name.is_empty());
    all.map(str::to_owned).collect()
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
            self.rest = self.rest.trim_ascii_start();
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
                text = text.trim_ascii_end();
            }
            nodes.push(Node::Text(text.to_owned()));
            match self.peek_word() {
                "end" if self.eat("end") => return self.close().map(|()| (nodes, Stop::End)),
                "else" if self.eat("else") => return Ok((nodes, Stop::Else)),
                "if" | "with" | "range" => nodes.push(self.block(depth + 1)?),
                word @ ("break" | "continue") if self.ranges > 0 => {
                    self.eat(word);
                    self.close()?;
                    nodes.push(match word {
                        "break" => Node::Break,
                        _ => Node::Continue,
                    });
                }
                "" if self.eat("/*") => {
                    self.rest = self.rest.split_once("*/").map_or("", |(_, rest)| rest);
                    self.close()?;
                }
                _ => {
                    nodes.push(Node::Action(self.pipeline(depth)?));
                    self.close()?;
                }
            }
        }
        nodes.push(Node::Text(std::mem::take(&mut self.rest).to_owned()));
        Ok((nodes, Stop::Input))
    }

    fn block(&mut self, depth: usize) -> Result<Node> {
        let word = self.peek_word();
        self.eat(word);
        let keyword = match word {
            "if" => Keyword::If,
            "with" => Keyword::With,
            _ => Keyword::Range,
        };
        let declared = self.variables.len();
        let head = self.pipeline(depth)?;
        self.close()?;
        let ranges = self.ranges;
        self.ranges += usize::from(keyword == Keyword::Range);
        let (body, stop) = self.nodes(depth)?;
        self.ranges = ranges;
        let (otherwise, stop) = match stop {
            Stop::Else if matches!(self.peek_word(), "if" | "with") => {
                (vec![self.block(depth + 1)?], Stop::End)
            }
            Stop::Else => self.close().and_then(|()| self.nodes(depth))?,
            stop => (Vec::new(), stop),
        };
        if stop != Stop::End {
            return fail("an if, with or range has no end in the same string");
        }
        self.variables.truncate(declared);
        Ok(Node::Block(Block {
            keyword,
            head,
            body,
            otherwise,
        }))
    }

    /// Consumes the variables before `:=` or `=`, if there are any. Returns them, and whether the
    /// sign was `=`.
    fn targets(&mut self) -> (Vec<&'a str>, bool) {
        let start = self.rest;
        let mut names = Vec::new();
        while names.len() < 2 {
            let word = self.peek_word();
            if !word.starts_with('$') || word.contains('.') {
                break;
            }
            self.eat(word);
            names.push(word);
            self.rest = self.rest.trim_start();
            if self.eat(":=") {
                return (names, false);
            } else if self.eat("=") {
                return (names, true);
            } else if !self.eat(",") {
                break;
            }
        }
        self.rest = start;
        (Vec::new(), false)
    }

    fn pipeline(&mut self, depth: usize) -> Result<Pipeline> {
        if depth > DEEPEST {
            return fail(format!("it nests deeper than {DEEPEST} levels"));
        }
        let (variables, reassigns) = self.targets();
        let commands = self.commands(depth)?;
        for name in &variables {
            if reassigns {
                self.must_be_declared(name)?
            } else {
                self.variables.push(name)
            }
        }
        Ok(Pipeline {
            variables: variables.into_iter().map(str::to_owned).collect(),
            reassigns,
            commands,
        })
    }

    fn must_be_declared(&self, name: &str) -> Result<()> {
        if !self.variables.contains(&name) {
            return fail(format!("there is no variable {}", quoted(name)));
        }
        Ok(())
    }

    fn commands(&mut self, depth: usize) -> Result<Vec<Vec<Operand>>> {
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
            let of = Start::Group(self.pipeline(depth + 1)?);
            if !self.eat(")") {
                return fail("a parenthesis is not closed");
            }
            let chain = if self.rest.starts_with('.') {
                self.peek_word()
            } else {
                ""
            };
            self.eat(chain);
            let names = names(chain);
            return Ok(Operand::Fields { of, names });
        }
        if let Some(text) = self.string()? {
            return Ok(Operand::Literal(text.into()));
        }
        let is_negative = self.eat("-");
        let word = self.peek_word();
        self.eat(word);
        match word.parse::<i64>() {
            Ok(number) if is_negative => Ok(Operand::Literal((-number).into())),
            Ok(number) => Ok(Operand::Literal(number.into())),
            Err(_) if is_negative || word.is_empty() => {
                fail("an action has a character that does not belong there")
            }
            Err(_) => self.named(word),
        }
    }

    fn named(&self, word: &str) -> Result<Operand> {
        if word.starts_with(['.', '$']) {
            let of = match word.split('.').next().unwrap_or_default() {
                "" => Start::Dot,
                name => {
                    self.must_be_declared(name)?;
                    Start::Variable(name.to_owned())
                }
            };
            let names = names(word);
            return Ok(Operand::Fields { of, names });
        }
        let functions = || BUILT_IN.iter().chain(self.extras.functions).copied();
        if let Some(function) = functions().find(|function| *function == word) {
            return Ok(Operand::Function(function));
        }
        match word {
            "true" | "false" => Ok(Operand::Literal((word == "true").into())),
            "nil" => Ok(Operand::Literal(Value::Null)),
            _ => fail(format!(
                "{} is not supported; use fields, if, with, range, or {}",
                quoted(word),
                Vec::from_iter(functions()).join(", ")
            )),
        }
    }

    fn string(&mut self) -> Result<Option<String>> {
        if self.eat("`") {
            let Some((text, rest)) = self.rest.split_once('`') else {
                return fail("a string is not closed");
            };
            self.rest = rest;
            return Ok(Some(text.to_owned()));
        }
        if self.eat("\\\"") {
            if !self.extras.escaped_quotes {
                return fail("a string is in double quotes; write it in back quotes");
            }
            let closed = self.rest.split_once("\\\"");
            let Some((text, rest)) = closed.filter(|(text, _)| !text.contains('\\')) else {
                return fail("a string is not closed, or has an escape; write it in back quotes");
            };
            self.rest = rest;
            return Ok(Some(text.to_owned()));
        }
        if !self.rest.starts_with('"') {
            return Ok(None);
        }
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else {
            return fail("a string is not closed, or has a bad escape");
        };
        self.rest = &self.rest[strings.byte_offset()..];
        Ok(Some(text))
    }
}
