//! Evaluates a template's syntax tree to produce its text.

use super::{
    datum::Datum,
    error::{Result, fail},
    functions::{self, BUILT_IN},
    tree::{Block, Keyword, Node, Operand, Pipeline, Start},
};
use crate::json::size::{Budget, Size};
use serde_json::Value;

/// What one action or operand inside a loop costs, as bytes of text.
const STEP: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `text/template`: a missing key prints `<no value>`.
    Text,
    /// `html/template`: a missing key prints nothing, and values are escaped.
    Html,
}

/// A callback that runs one of the caller's own functions by name. The result is `None` if the
/// arguments do not fit.
pub type Call = fn(&str, &[&Value]) -> Option<String>;

/// How a run of nodes ended.
#[derive(PartialEq)]
enum Flow {
    Onward,
    Break,
    Continue,
}

pub struct Run<'a, 'b> {
    root: Datum<'a>,
    dialect: Dialect,
    call: Call,
    variables: Vec<(&'a str, Datum<'a>)>,
    /// How many `range` loops are running.
    loops: usize,
    out: String,
    budget: &'b mut Budget,
}

impl<'a, 'b> Run<'a, 'b> {
    pub fn new(root: Datum<'a>, dialect: Dialect, budget: &'b mut Budget) -> Self {
        Run {
            root,
            dialect,
            call: |_, _| None,
            variables: Vec::new(),
            loops: 0,
            out: String::new(),
            budget,
        }
    }

    pub fn calling(self, call: Call) -> Self {
        Run { call, ..self }
    }

    pub fn through(mut self, nodes: &'a [Node]) -> Result<String> {
        self.nodes(nodes, &self.root.clone())?;
        Ok(self.out)
    }

    /// Charges `bytes` to the budget, but only inside a loop. Outside a loop, the size of the
    /// template bounds the work.
    fn repeat(&mut self, bytes: usize) -> Result<()> {
        if self.loops > 0 {
            self.budget.spend(Size::text(bytes))?;
        }
        Ok(())
    }

    fn nodes(&mut self, nodes: &'a [Node], dot: &Datum<'a>) -> Result<Flow> {
        for node in nodes {
            self.repeat(STEP)?;
            match node {
                Node::Text(text) => {
                    self.repeat(text.len())?;
                    self.out.push_str(text);
                }
                Node::Action(pipeline) => {
                    let value = self.pipeline(pipeline, dot)?;
                    if pipeline.variables.is_empty() {
                        self.print(&value)?
                    } else {
                        self.bind(pipeline, [value])?
                    }
                }
                Node::Block(block) => {
                    let declared = self.variables.len();
                    let flow = self.block(block, dot)?;
                    self.variables.truncate(declared);
                    if flow != Flow::Onward {
                        return Ok(flow);
                    }
                }
                Node::Break => return Ok(Flow::Break),
                Node::Continue => return Ok(Flow::Continue),
            }
        }
        Ok(Flow::Onward)
    }

    fn block(&mut self, block: &'a Block, dot: &Datum<'a>) -> Result<Flow> {
        let value = self.pipeline(&block.head, dot)?;
        if block.keyword == Keyword::Range {
            return self.range(block, &value, dot);
        }
        self.bind(&block.head, [value.clone()])?;
        match block.keyword {
            _ if !value.is_true() => self.nodes(&block.otherwise, dot),
            Keyword::With => self.nodes(&block.body, &value),
            Keyword::If | Keyword::Range => self.nodes(&block.body, dot),
        }
    }

    fn range(&mut self, block: &'a Block, over: &Datum<'a>, dot: &Datum<'a>) -> Result<Flow> {
        let mut members = over.members()?.peekable();
        if members.peek().is_none() {
            return self.nodes(&block.otherwise, dot);
        }
        let declared = self.variables.len();
        self.loops += 1;
        for (key, member) in members {
            self.repeat(STEP)?;
            self.variables.truncate(declared);
            self.bind(&block.head, [key.into(), member.clone()])?;
            if self.nodes(&block.body, &member)? == Flow::Break {
                break;
            }
        }
        self.loops -= 1;
        Ok(Flow::Onward)
    }

    /// Gives the values to a pipeline's variables, matched from the end, so that a lone variable of
    /// a `range` gets the item and not the key.
    fn bind<const N: usize>(&mut self, to: &'a Pipeline, values: [Datum<'a>; N]) -> Result<()> {
        if to.variables.len() > N {
            return fail("only range declares two variables");
        }
        for (name, value) in to.variables.iter().rev().zip(values.into_iter().rev()) {
            match self.variables.iter_mut().rfind(|known| known.0 == name) {
                Some(known) if to.reassigns => known.1 = value,
                _ => self.variables.push((name, value)),
            }
        }
        Ok(())
    }

    fn print(&mut self, datum: &Datum<'a>) -> Result<()> {
        let text = match self.dialect {
            Dialect::Text => datum.printed()?,
            Dialect::Html if datum.value.is_null() => return Ok(()),
            Dialect::Html => {
                let escaped = functions::escape_html(&datum.printed()?);
                escaped.replace('+', "&#43;").into()
            }
        };
        self.budget.spend(Size::text(text.len()))?;
        self.out.push_str(&text);
        Ok(())
    }

    fn pipeline(&mut self, pipeline: &'a Pipeline, dot: &Datum<'a>) -> Result<Datum<'a>> {
        let mut piped = None;
        for command in &pipeline.commands {
            piped = Some(match (command.as_slice(), piped) {
                ([Operand::Function(name), operands @ ..], piped) => {
                    self.function(name, operands, piped, dot)?
                }
                ([operand], None) => self.operand(operand, dot)?,
                _ => return fail("only a function takes arguments"),
            });
        }
        Ok(piped.unwrap_or_default())
    }

    fn function(
        &mut self,
        name: &str,
        operands: &'a [Operand],
        piped: Option<Datum<'a>>,
        dot: &Datum<'a>,
    ) -> Result<Datum<'a>> {
        let is_logical = ["and", "or"].contains(&name);
        let mut arguments = Vec::new();
        for operand in operands {
            let argument = self.operand(operand, dot)?;
            if is_logical && argument.is_true() == (name == "or") {
                return Ok(argument);
            }
            arguments.push(argument);
        }
        arguments.extend(piped);
        if let Some(last) = arguments.pop_if(|_| is_logical) {
            return Ok(last);
        }
        if BUILT_IN.contains(&name) {
            return functions::call(name, &arguments, self.budget);
        }
        let values = Vec::from_iter(arguments.iter().map(|one| &*one.value));
        let Some(text) = (self.call)(name, &values) else {
            return fail(format!("{name} cannot take these arguments"));
        };
        let read = values.iter().filter_map(|value| value.as_str());
        let bytes = text.len() + read.map(str::len).sum::<usize>();
        self.budget.spend(Size::text(bytes))?;
        Ok(Value::from(text).into())
    }

    fn operand(&mut self, operand: &'a Operand, dot: &Datum<'a>) -> Result<Datum<'a>> {
        self.repeat(STEP)?;
        let (of, names) = match operand {
            Operand::Literal(value) => return Ok(Datum::new(value, None)),
            Operand::Function(name) => return fail(format!("{name} needs arguments")),
            Operand::Fields { of, names } => (of, names),
        };
        let start = match of {
            Start::Dot => dot.clone(),
            Start::Group(pipeline) => self.pipeline(pipeline, dot)?,
            Start::Variable(name) => {
                let known = self.variables.iter().rfind(|known| known.0 == name);
                known.map_or(&self.root, |known| &known.1).clone()
            }
        };
        // A value that a function has made is copied each time that it is named.
        self.budget.spend(start.copied())?;
        let mut names = names.iter();
        names.try_fold(start, |value, name| value.field(name, &self.root.value))
    }
}
