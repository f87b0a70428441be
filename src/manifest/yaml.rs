//! One YAML document as a JSON value, built from the parser's events so that each field's place can
//! be noted.

use super::{allowance::Allowance, document::Unreadable, scalar, trail::Trail};
use crate::json::{Json, size::Size};
use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Span, StrInput};
use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

const DEEPEST: usize = 100;

/// A callback that gets each value's path and byte range. For a field of a map, the range is that
/// of the key.
type Surveyor<'a> = &'a mut dyn FnMut(&Trail, Range<usize>);

struct Reader<'a> {
    text: &'a str,
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Value>,
    allowance: &'a mut Allowance,
    /// The callback that gets each value's byte range. While it is set, lists and maps are dropped
    /// once they are read.
    surveyor: Option<Surveyor<'a>>,
    repeated: Vec<Range<usize>>,
}

/// Parses one YAML document. Returns its value, and the byte range of each key that repeats an
/// earlier one in its map.
pub fn read(
    text: &str,
    allowance: &mut Allowance,
) -> Result<(Value, Vec<Range<usize>>), Unreadable> {
    let mut reader = Reader::new(text, allowance);
    Ok((reader.document()?, reader.repeated))
}

/// Walks a document as far as it can be read, and tells `surveyor` where each value is.
pub fn survey(text: &str, surveyor: Surveyor<'_>) {
    let mut allowance = Allowance::default();
    allowance.begin_file(text);
    let _ = Reader {
        surveyor: Some(surveyor),
        ..Reader::new(text, &mut allowance)
    }
    .document();
}

fn bytes(span: Span) -> Range<usize> {
    span.start.byte_offset().unwrap_or(0)..span.end.byte_offset().unwrap_or(0)
}

fn depth_of(value: &Value) -> usize {
    let below = value
        .items()
        .iter()
        .chain(value.entries().map(|(_, field)| field));
    below.map(|item| depth_of(item) + 1).max().unwrap_or(0)
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, allowance: &'a mut Allowance) -> Reader<'a> {
        let events = Parser::new_from_str(text);
        Reader {
            text,
            events,
            anchors: HashMap::new(),
            allowance,
            surveyor: None,
            repeated: Vec::new(),
        }
    }

    fn document(&mut self) -> Result<Value, Unreadable> {
        let mut document = None;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(document.unwrap_or_default()),
                (event, span) if event.is_node() && document.is_some() => {
                    return Err(self.fault(
                        bytes(span).start,
                        "a second document starts here; put --- before it",
                    ));
                }
                (event, span) if event.is_node() => {
                    self.note(&Trail::default(), span);
                    document = Some(self.node(event, span, &Trail::default(), 0)?);
                }
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Unreadable> {
        match self.events.next() {
            Some(Ok(event)) => Ok(event),
            Some(Err(error)) => {
                Err(self.fault(error.marker().byte_offset().unwrap_or(0), &error.info()))
            }
            None => Err(self.fault(self.text.len(), "the document ends too early")),
        }
    }

    /// Returns the error for a fault at the offset `at`. The parser knows only where it gave up, so
    /// this looks at that line for the likely cause, and falls back on `said`.
    fn fault(&self, at: usize, said: &str) -> Unreadable {
        let at = self.text.floor_char_boundary(at);
        let start = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let line = self.text[start..].lines().next().unwrap_or_default();
        let earlier = self.text[..start].lines().next_back().unwrap_or_default();
        let indent = &line[..line.len() - line.trim_start().len()];
        let is_action = |line: &&str| {
            line.trim_start().trim_start_matches("- ").starts_with("{{") || line.contains(": {{")
        };
        let action = self.text[..start + line.len()]
            .lines()
            .find(is_action)
            .map(|line| {
                line.as_ptr() as usize - self.text.as_ptr() as usize + line.find("{{").unwrap_or(0)
            });
        let (at, message) = match (action, indent.find('\t')) {
            _ if said.contains("limit") || said.contains("deep") => {
                (at, format!("this nests deeper than {DEEPEST} levels"))
            }
            (_, Some(tab)) => (
                start + tab,
                "this line is indented with a tab; YAML needs spaces".to_owned(),
            ),
            (Some(action), _) => (
                action,
                "this is an unrendered {{ }} template; check the output of helm template, or put \
                 it in quotes"
                    .to_owned(),
            ),
            _ if indent.contains('\u{a0}') => (
                start,
                "this line is indented with non-breaking spaces; type ordinary ones".to_owned(),
            ),
            _ if line.contains('\u{a0}') || earlier.contains(":\u{a0}") => (
                at,
                "a non-breaking space on or just above this line is no space to YAML; type an \
                 ordinary one"
                    .to_owned(),
            ),
            _ if self.text.trim_start().starts_with("```") || line.starts_with("```") => {
                (at, "this is a Markdown code fence; remove it".to_owned())
            }
            _ if self.text[..start + line.len()]
                .lines()
                .any(|line| line.trim_start().starts_with("//")) =>
            {
                (
                    at,
                    "neither JSON nor YAML has // comments; remove those above".to_owned(),
                )
            }
            _ if line.starts_with("<<<<<<<") || line.starts_with("=======") => (
                start,
                "this is the mark of a merge conflict; resolve it".to_owned(),
            ),
            _ if self.text[start..at].ends_with('}') && self.text[start..at].contains(": {") => (
                at,
                "a value that starts with { is read as a map; fill in the placeholder, or put it \
                 in quotes"
                    .to_owned(),
            ),
            _ => (at, format!("this is not valid YAML or JSON: {said}")),
        };
        Unreadable { at, message }
    }

    fn note(&mut self, path: &Trail, span: Span) {
        if let Some(surveyor) = &mut self.surveyor {
            surveyor(path, bytes(span));
        }
    }

    fn copy(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Value, Unreadable> {
        let at = bytes(span).start;
        let value = self
            .anchors
            .get(&anchor)
            .ok_or_else(|| self.fault(at, "an alias refers to the value that it is in"))?;
        if depth + depth_of(value) > DEEPEST {
            return Err(self.fault(at, "too deep"));
        }
        self.allowance
            .copy(Size::of(value))
            .map_err(|message| Unreadable { at, message })?;
        Ok(value.clone())
    }

    fn node(
        &mut self,
        event: Event<'a>,
        span: Span,
        path: &Trail,
        depth: usize,
    ) -> Result<Value, Unreadable> {
        if depth > DEEPEST {
            return Err(self.fault(bytes(span).start, "too deep"));
        }
        let (mut value, anchor) = match event {
            Event::Alias(anchor) => return self.copy(anchor, span, depth),
            Event::Scalar(text, style, anchor, tag) => {
                let plain = tag.map_or(style == ScalarStyle::Plain, |tag| {
                    ["int", "float", "bool", "null"]
                        .iter()
                        .any(|name| tag.core_suffix() == Some(name))
                });
                (
                    if plain {
                        scalar::resolve(&text)
                    } else {
                        text.into_owned().into()
                    },
                    anchor,
                )
            }
            Event::SequenceStart(_, anchor, _) => (self.sequence(path, depth)?, anchor),
            Event::MappingStart(_, anchor, _) => (self.mapping(path, depth)?, anchor),
            _ => return Err(self.fault(bytes(span).start, "an alias has no anchor")),
        };
        // A collection's members have been counted already, so only the node itself counts here.
        let own = Size {
            values: 1,
            maps: usize::from(value.entries().next().is_some()),
            bytes: value.text().len(),
        };
        self.allowance.hold(own).map_err(|message| Unreadable {
            at: bytes(span).start,
            message,
        })?;
        if self.surveyor.is_some() && (value.is_array() || value.is_object()) {
            value = Value::Null;
        }
        if anchor == 0 {
            return Ok(value);
        }
        self.anchors.insert(anchor, value);
        self.copy(anchor, span, depth)
    }

    /// Returns the next node of a collection, or `None` at its end.
    fn member(&mut self) -> Result<Option<(Event<'a>, Span)>, Unreadable> {
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd, _) => return Ok(None),
                (event, span) if event.is_node() || event.is_alias() => {
                    return Ok(Some((event, span)));
                }
                _ => {}
            }
        }
    }

    fn sequence(&mut self, path: &Trail, depth: usize) -> Result<Value, Unreadable> {
        let mut items = Vec::new();
        while let Some((event, span)) = self.member()? {
            let path = if self.surveyor.is_some() {
                path.index(items.len())
            } else {
                Trail::default()
            };
            self.note(&path, span);
            items.push(self.node(event, span, &path, depth + 1)?);
        }
        Ok(items.into())
    }

    /// Reads a map. As in Go, the last of two equal keys wins, and a `<<` merge overrides only the
    /// keys before it.
    fn mapping(&mut self, path: &Trail, depth: usize) -> Result<Value, Unreadable> {
        let mut fields = Map::new();
        let mut written = HashSet::new();
        while let Some((event, key_span)) = self.member()? {
            let merges = event.scalar() == Some(("<<", ScalarStyle::Plain));
            let key = match self.node(event, key_span, &Trail::default(), depth + 1)? {
                Value::String(key) if key.starts_with('\u{a0}') => {
                    return Err(self.fault(
                        bytes(key_span).start,
                        "a key starts with a non-breaking space",
                    ));
                }
                Value::String(key) => key,
                Value::Object(_) | Value::Array(_) => {
                    return Err(self.fault(bytes(key_span).start, "a key must be a string"));
                }
                scalar => scalar.to_string(),
            };
            let path = if self.surveyor.is_some() {
                path.field(&key)
            } else {
                Trail::default()
            };
            self.note(&path, key_span);
            if !merges && !written.insert(key.clone()) {
                self.repeated.push(bytes(key_span));
            }
            let Some((event, span)) = self.member()? else {
                break;
            };
            match self.node(event, span, &path, depth + 1)? {
                Value::Object(merged) if merges => fields.extend(merged),
                Value::Array(merged) if merges => fields.extend(
                    merged
                        .iter()
                        .rev()
                        .flat_map(Json::entries)
                        .map(|(key, value)| (key.to_owned(), value.clone())),
                ),
                value => drop(fields.insert(key, value)),
            }
        }
        Ok(fields.into())
    }
}
