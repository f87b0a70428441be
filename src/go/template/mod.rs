//! Go's template language, as runtimes, the config's `ingress` section and
//! LLMInferenceServiceConfigs use it.
//!
//! It supports field chains, variables, `if`, `with`, `range`, trim marks, comments, pipes and the
//! functions in `functions::BUILT_IN`. Anything else is reported as unsupported.

pub mod datum;
pub mod error;
mod functions;
mod parse;
mod run;
mod tree;

pub use error::TemplateError;

use crate::{
    go,
    json::size::{Budget, MIB, Size},
};
use datum::{Datum, Type};
use error::{Result, fail};
use parse::Extras;
use run::{Call, Dialect, Run};
use serde_json::Value;
use tree::Node;

/// The size budget for one call of [`Template::render`], which shares no budget with other
/// templates. Both the text that the template prints and the values that it compares count.
const ALONE: Size = Size::text(MIB);

const WITH_QUOTES: Extras = Extras {
    functions: &[],
    escaped_quotes: true,
};

#[derive(Clone, Debug, Default)]
pub struct Template(Vec<Node>);

/// The functions that a caller adds to the built-in ones.
#[derive(Clone, Copy)]
pub(crate) struct Functions {
    pub names: &'static [&'static str],
    pub call: Call,
}

impl Template {
    pub fn parse(source: &str) -> Result<Template> {
        parse::parse(source, WITH_QUOTES).map(Template)
    }

    /// Expands the template over `data`, as Go's `text/template` does. `data` is treated as a
    /// struct, so naming a field that it lacks is an error. The objects inside `data` are treated
    /// as maps.
    pub fn render(&self, data: &Value) -> Result<String> {
        let budget = &mut Budget::new(ALONE);
        Run::new(Datum::new(data, None), Dialect::Text, budget).through(&self.0)
    }

    /// Encodes a value as JSON, as Go does, and parses that text as a template.
    pub(crate) fn of_json(value: &Value, functions: Functions) -> Result<Template> {
        let extras = Extras {
            functions: functions.names,
            escaped_quotes: false,
        };
        parse::parse(&go::encode(value, &go::Layout::Plain), extras).map(Template)
    }

    /// Expands a template of JSON text over data of a known Go type, and parses the result as JSON.
    pub(crate) fn render_json(
        &self,
        (data, r#type): (&Value, Type<'_>),
        functions: Functions,
        budget: &mut Budget,
    ) -> Result<Value> {
        let run = Run::new(Datum::new(data, Some(r#type)), Dialect::Text, budget);
        let text = run.calling(functions.call).through(&self.0)?;
        serde_json::from_str(&text)
            .or_else(|_| fail("a value put into it holds a quote, a line break or a backslash"))
    }
}

/// Expands one string of a runtime's container. KServe runs `html/template` over the container's
/// JSON text, so the string is JSON-encoded first, which turns `"` into `\"`. KServe therefore
/// accepts only back-quoted strings in an action, while usher accepts double-quoted strings too.
pub fn expand_in_container(text: &str, data: &Value, budget: &mut Budget) -> Result<String> {
    let mut encoded = String::with_capacity(text.len() + 2);
    go::write_string(text, &mut encoded);
    let nodes = parse::parse(&encoded, WITH_QUOTES)?;
    let expanded = Run::new(Datum::new(data, None), Dialect::Html, budget).through(&nodes)?;
    serde_json::from_str(&expanded)
        .or_else(|_| fail("a value put into it holds a line break or a backslash"))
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
            (
                "{{range $k, $v := .Labels}}{{$k}}={{$v}};{{end}}",
                "a/b=c;team=a<b;",
            ),
            ("{{range .Annotations}}x{{else}}none{{end}}", "none"),
            (
                "{{range 5}}{{if eq . 1}}{{continue}}{{else if gt . 2}}{{break}}{{end}}{{.}}{{end}}",
                "02",
            ),
            ("{{$x := 1}}{{if .Name}}{{$x = -2}}{{end}}{{$x}}", "-2"),
            (
                "{{print 1 2 `a` 3}} {{slice .Name 1 3}} {{(.Labels).team | urlquery}}",
                "1 2a3 ri a%3Cb",
            ),
            ("{{and false .Nope}} {{or 1 .Nope}}", "false 1"),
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
        let expand = |source| expand_in_container(source, &data(), &mut Budget::new(ALONE));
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
            let source = format!("{{{{{action}{}}}}}", operand.repeat(2000));
            expand_in_container(&source, &data, &mut Budget::new(ALONE))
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
    fn a_loop_ends_at_the_limit_even_if_it_prints_nothing() {
        let endless = Template::parse("{{range 999999999}}{{range 999999999}}{{end}}{{end}}");
        let error = endless.unwrap().render(&data()).unwrap_err();
        assert_eq!(error.to_string(), "it expands to more than 1 MiB of text");
    }

    #[test]
    fn says_what_it_cannot_do() {
        for source in [
            "{{.Name",
            "{{range .Labels}}",
            "{{break}}",
            "{{$x}}",
            "{{if 1}}{{$x := 1}}{{end}}{{$x}}",
            "{{define `x`}}{{end}}",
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
