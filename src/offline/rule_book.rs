//! Every rule that usher has, for the page of rules and for SARIF.

use super::rules::ALL as FILE_RULES;
use crate::{
    config::features::Feature,
    kinds,
    object::{Rule, schema},
    rules::general,
};
use std::collections::{BTreeMap, HashSet};

/// A group of rules, under a title that says what they apply to.
pub struct Chapter {
    pub title: String,
    pub rules: Vec<Rule>,
}

pub fn chapters() -> Vec<Chapter> {
    let any = [general::TOO_LARGE, general::NOT_WATCHED];
    let mut all = vec![Chapter {
        title: "Any kind".to_owned(),
        rules: schema::rules::ALL.into_iter().chain(any).collect(),
    }];
    for row in kinds::ROWS {
        let title = match row.feature {
            Feature::Main | Feature::Llm => row.kind.to_string(),
            Feature::Mesh => "ModelMesh mode".to_owned(),
        };
        let mut seen = HashSet::new();
        let mut rules = (row.admission.rules)();
        rules.retain(|rule| seen.insert(rule.id));
        let ids = |rules: &[Rule]| Vec::from_iter(rules.iter().map(|rule| rule.id));
        match all.last_mut() {
            Some(last) if ids(&last.rules) == ids(&rules) => last.title += &format!(" and {title}"),
            _ if rules.is_empty() => {}
            _ => all.push(Chapter { title, rules }),
        }
    }
    all.push(Chapter {
        title: "LocalModelCache, where KServe up to v0.16 registered its hook".to_owned(),
        rules: kinds::local_cache::RULES.to_vec(),
    });
    all.push(Chapter {
        title: "Files".to_owned(),
        rules: FILE_RULES.to_vec(),
    });
    all
}

pub fn by_id() -> BTreeMap<&'static str, Rule> {
    let all = chapters().into_iter().flat_map(|chapter| chapter.rules);
    all.map(|rule| (rule.id, rule)).collect()
}

#[cfg(test)]
mod tests;
