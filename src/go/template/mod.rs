//! The part of Go's template language that runtimes and the ingress config use.
//!
//! Field chains, `if`, `else`, `with`, trim marks, comments, pipes and the functions in
//! `parse::FUNCTIONS`. Anything else is an error that says so.

pub mod error;
mod parse;

pub use error::TemplateError;

use crate::{
    go,
    json::{
        Json,
        size::{Budget, MIB, Size},
    },
    text::quoted,
};
use error::{Result, fail};
use parse::{Node, Operand, Pipeline};
use serde_json::Value;
use std::borrow::Cow;

/// For a template that is expanded by itself. What it prints and what it compares both count.
const ALONE: Size = Size::text(MIB);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    /// `text/template`: a missing key prints `<no value>`.
    Text,
    /// `html/template`: a missing key prints nothing, and values are escaped.
    Html,
}

#[derive(Clone, Debug, Default)]
pub struct Template(Vec<Node>);

impl Template {
    pub fn parse(source: &str) -> Result<Template> {
        parse::parse(source).map(Template)
    }

    /// The fields of `data` stand for a struct's, so naming another is an error. The objects below
    /// them are maps.
    pub fn render(&self, data: &Value) -> Result<String> {
        let mut run = Run {
            root: data,
            dialect: Dialect::Text,
            out: String::new(),
            budget: &mut Budget::new(ALONE),
        };
        run.nodes(&self.0, data)?;
        Ok(run.out)
    }
}

/// Expands one string of a runtime's container. KServe runs `html/template` over the container's
/// JSON text, so the actions are read in their JSON spelling. It takes only back-quoted
/// strings there, and usher takes quoted ones too.
pub fn expand_in_container(text: &str, data: &Value) -> Result<String> {
    expand_within(text, data, &mut Budget::new(ALONE))
}

/// As [`expand_in_container`], for one of many strings that share a budget.
pub(crate) fn expand_within(text: &str, data: &Value, budget: &mut Budget) -> Result<String> {
    let mut encoded = String::with_capacity(text.len() + 2);
    go::write_string(text, &mut encoded);
    let mut run = Run {
        root: data,
        dialect: Dialect::Html,
        out: String::with_capacity(encoded.len() + 32),
        budget,
    };
    run.nodes(&parse::parse(&encoded)?, data)?;
    serde_json::from_str(&run.out)
        .or_else(|_| fail("a value put into it holds a line break or a backslash"))
}

struct Run<'a> {
    root: &'a Value,
    dialect: Dialect,
    out: String,
    budget: &'a mut Budget,
}

fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(_) => *value != 0,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
    }
}

fn printed(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Object(_) => {
            let pairs: Vec<_> = value
                .entries()
                .map(|(key, value)| format!("{key}:{}", printed(value)))
                .collect();
            format!("map[{}]", pairs.join(" ")).into()
        }
        Value::Null => "<no value>".into(),
        _ => value.to_string().into(),
    }
}

/// Values are borrowed wherever they can be, so that naming a large one costs no more than naming a
/// small one.
impl<'a> Run<'a> {
    fn nodes(&mut self, nodes: &[Node], dot: &Value) -> Result<()> {
        for node in nodes {
            match node {
                Node::Text(text) => self.out.push_str(text),
                Node::Print(pipeline) => {
                    let value = self.pipeline(pipeline, dot)?;
                    let before = self.out.len();
                    self.print(&value);
                    self.budget.spend(Size::text(self.out.len() - before))?;
                }
                Node::Branch {
                    rebinds,
                    test,
                    then,
                    otherwise,
                } => match self.pipeline(test, dot)? {
                    value if is_true(&value) => {
                        self.nodes(then, if *rebinds { &value } else { dot })?
                    }
                    _ => self.nodes(otherwise, dot)?,
                },
            }
        }
        Ok(())
    }

    fn print(&mut self, value: &Value) {
        match self.dialect {
            Dialect::Text => self.out.push_str(&printed(value)),
            Dialect::Html if value.is_null() => {}
            Dialect::Html => printed(value).chars().for_each(|c| match c {
                '"' => self.out.push_str("&#34;"),
                '&' => self.out.push_str("&amp;"),
                '\'' => self.out.push_str("&#39;"),
                '+' => self.out.push_str("&#43;"),
                '<' => self.out.push_str("&lt;"),
                '>' => self.out.push_str("&gt;"),
                '\0' => self.out.push('\u{fffd}'),
                _ => self.out.push(c),
            }),
        }
    }

    fn pipeline<'v>(&mut self, pipeline: &'v Pipeline, dot: &'v Value) -> Result<Cow<'v, Value>>
    where
        'a: 'v,
    {
        let mut piped = None;
        for command in pipeline {
            piped = Some(match (command.as_slice(), piped) {
                ([Operand::Function(name), operands @ ..], piped) => {
                    let mut arguments = Vec::new();
                    for operand in operands {
                        arguments.push(self.operand(operand, dot)?);
                    }
                    arguments.extend(piped);
                    call(name, arguments, self.budget)?
                }
                ([operand], None) => self.operand(operand, dot)?,
                _ => return fail("only a function takes arguments"),
            });
        }
        Ok(piped.unwrap_or_default())
    }

    fn operand<'v>(&mut self, operand: &'v Operand, dot: &'v Value) -> Result<Cow<'v, Value>>
    where
        'a: 'v,
    {
        match operand {
            Operand::Literal(value) => Ok(Cow::Borrowed(value)),
            Operand::Group(pipeline) => self.pipeline(pipeline, dot),
            Operand::Function(name) => fail(format!("{name} needs arguments")),
            Operand::Fields { from_root, names } => {
                let mut value = if *from_root { self.root } else { dot };
                for name in names {
                    let in_map =
                        !std::ptr::eq(value, self.root) && (value.is_object() || value.is_null());
                    value = match value.get(name) {
                        Some(field) => field,
                        None if in_map => &Value::Null,
                        None => return fail(format!("there is no field {}", quoted(name))),
                    };
                }
                Ok(Cow::Borrowed(value))
            }
        }
    }
}

fn call<'v>(
    function: &str,
    mut arguments: Vec<Cow<'v, Value>>,
    budget: &mut Budget,
) -> Result<Cow<'v, Value>> {
    if let ("and" | "or", Some(last)) = (function, arguments.len().checked_sub(1)) {
        let decisive = arguments
            .iter()
            .position(|value| is_true(value) == (function == "or"));
        return Ok(arguments.swap_remove(decisive.unwrap_or(last)));
    }
    let arguments: Vec<&Value> = arguments.iter().map(AsRef::as_ref).collect();
    // These read the whole of each argument.
    if ["eq", "ne", "printf"].contains(&function) {
        for argument in &arguments {
            let size = Size::of(argument);
            budget.spend(Size::text(size.values + size.bytes))?;
        }
    }
    let result: Value = match (function, arguments.as_slice()) {
        ("not", [value]) => (!is_true(value)).into(),
        ("eq", [first, others @ ..]) if !others.is_empty() => others.contains(first).into(),
        ("ne", [first, second]) => (first != second).into(),
        ("len", [Value::String(text)]) => text.len().into(),
        ("len", [Value::Object(fields)]) => fields.len().into(),
        ("index", [map @ (Value::Object(_) | Value::Null), Value::String(key)]) => {
            map[key].text().into()
        }
        ("printf", [Value::String(format), values @ ..]) => printf(format, values)?,
        _ => return fail(format!("{function} cannot take these arguments")),
    };
    budget.spend(Size::text(result.text().len()))?;
    Ok(Cow::Owned(result))
}

fn printf(format: &str, values: &[&Value]) -> Result<Value> {
    let mut out = String::new();
    let mut values = values.iter();
    let mut chars = format.chars();
    while let Some(c) = chars.next() {
        match (c, (c == '%').then(|| chars.next()).flatten()) {
            ('%', Some('%')) => out.push('%'),
            ('%', Some('s' | 'd' | 'v')) => match values.next() {
                Some(value) => out.push_str(&printed(value)),
                None => return fail("printf has too few values"),
            },
            ('%', _) => return fail("printf supports only %s, %d and %v"),
            _ => out.push(c),
        }
    }
    Ok(out.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn data() -> Value {
        json!({"Name": "iris", "Labels": {"team": "a<b", "a/b": "c"}, "Annotations": {}})
    }

    #[test]
    fn renders_as_go_does() {
        let pairs = [
            ("{{ .Name }}.x", "iris.x"),
            ("{{.Labels.absent}}", "<no value>"),
            ("a {{- .Name -}} \n b", "airisb"),
            (r#"{{index .Labels "a/b"}}{{index .Labels "none"}}"#, "c"),
            (
                r#"{{if eq .Name "x"}}1{{else if not .Annotations}}2{{else}}3{{end}}"#,
                "2",
            ),
            ("{{with .Labels.team}}{{.}}/{{$.Name}}{{end}}", "a<b/iris"),
            (
                r#"{{or .Labels.absent "d" | printf "%s-%s" (len .Name)}}{{/* }} */}}"#,
                "4-d",
            ),
        ];
        for (source, expected) in pairs {
            assert_eq!(
                Template::parse(source).unwrap().render(&data()).unwrap(),
                expected,
                "{source}"
            );
        }
    }

    #[test]
    fn containers_use_the_html_dialect() {
        let expand = |source| expand_in_container(source, &data());
        assert_eq!(
            expand("<{{.Labels.team}}{{.Labels.absent}}>\n").unwrap(),
            "<a&lt;b>\n"
        );
        assert_eq!(expand("{{index .Labels `a/b`}}").unwrap(), "c");
        assert_eq!(expand(r#"{{index .Labels "a/b"}}"#).unwrap(), "c");
        assert!(
            expand(r#"{{index .Labels "a\tb"}}"#)
                .unwrap_err()
                .to_string()
                .contains("back quotes")
        );
    }

    #[test]
    fn naming_a_large_value_is_free_but_copying_or_comparing_it_is_not() {
        let data = json!({"Name": "n".repeat(200_000)});
        let run = |action: &str, operand: &str| {
            expand_in_container(&format!("{{{{{action}{}}}}}", operand.repeat(2000)), &data)
        };
        assert_eq!(run("and", " .Name").unwrap().len(), 200_000);
        for (action, operand) in [
            ("eq", " .Name"),
            ("and", " (printf `%s` .Name)"),
            ("and", " (index . `Name`)"),
        ] {
            assert_eq!(
                run(action, operand).unwrap_err().to_string(),
                "it expands to more than 1 MiB of text"
            );
        }
        assert!(
            run("and", &" 1".repeat(6))
                .unwrap_err()
                .to_string()
                .contains("10000")
        );
    }

    #[test]
    fn says_what_it_cannot_do() {
        for source in [
            "{{.Name",
            "{{range .Labels}}{{end}}",
            "{{if .Name}}",
            "{{end}}",
            "{{upper .Name}}",
            "{{}}",
        ] {
            assert!(Template::parse(source).is_err(), "{source}");
        }
        assert!(Template::parse(&"{{if 1}}".repeat(10_000)).is_err());
        assert!(
            Template::parse("{{.Nope}}")
                .unwrap()
                .render(&data())
                .is_err()
        );
    }
}
