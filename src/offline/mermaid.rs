//! The path of a request through graphs and services, as a Mermaid flowchart.

use crate::{
    kinds::{self, chart::Chart},
    object::Kind,
};
use serde_json::Value;

pub fn chart<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    let mut chart = Chart::default();
    for object in objects {
        if let Some(draw) = Kind::of(object)
            .and_then(kinds::row_of)
            .and_then(|row| row.draw)
        {
            draw(object, &mut chart);
        }
    }
    chart.finish()
}
