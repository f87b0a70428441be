//! Checks that the source follows the layout that ARCHITECTURE.md describes.

use crate::support::{
    objects::files,
    process::{run, usher},
};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};
use tempfile::TempDir;

/// A module's path from the crate's root.
type Module = Vec<String>;

/// Returns the text of each module, without its unit tests.
fn modules() -> BTreeMap<Module, String> {
    fn walk(folder: &Path, parent: &[String], all: &mut BTreeMap<Module, String>) {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap();
            let mut module = parent.to_vec();
            module.extend((name != "mod").then(|| name.to_owned()));
            if ["lib", "main", "tests"].contains(&name) {
                continue;
            }
            if path.is_dir() {
                walk(&path, &module, all);
            } else if path.extension().is_some_and(|it| it == "rs") {
                let text = fs::read_to_string(&path).unwrap();
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
                all.insert(module, code.to_owned());
            }
        }
    }
    let mut all = BTreeMap::new();
    walk(Path::new("src"), &[], &mut all);
    all
}

/// Adds every path in the code to `all`. Each branch of a `use` tree counts as one path, after
/// `prefix`.
fn paths(code: TokenStream, prefix: &[String], all: &mut Vec<Vec<String>>) {
    let mut path = prefix.to_vec();
    let mut colons = 2;
    for token in code {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
            TokenTree::Group(group) if colons == 2 && group.delimiter() == Delimiter::Brace => {
                paths(group.stream(), &path, all);
                path = prefix.to_vec();
            }
            other => {
                let ended = std::mem::replace(&mut path, prefix.to_vec());
                all.extend((ended.len() > prefix.len().max(1)).then_some(ended));
                match other {
                    TokenTree::Ident(name) => path.push(name.to_string()),
                    TokenTree::Group(group) => paths(group.stream(), &[], all),
                    _ => {
                        colons = 2;
                        continue;
                    }
                }
            }
        }
        colons = 0;
    }
    all.extend((path.len() > prefix.len().max(1)).then_some(path));
}

/// Returns, for each module, the other modules that it names.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let all = modules();
    let file_of = |from: &Module, path: Vec<String>| {
        let ups = path.iter().take_while(|name| *name == "super").count();
        let mut target = match path[0].as_str() {
            "crate" => path[1..].to_vec(),
            _ => [&from[..from.len().checked_sub(ups)?], &path[ups..]].concat(),
        };
        while !all.contains_key(&target) {
            target.pop()?;
        }
        (target != *from).then_some(target)
    };
    let named = |from: &Module, code: &str| {
        let mut found = Vec::new();
        paths(code.parse().unwrap(), &[], &mut found);
        found
            .into_iter()
            .filter_map(|path| file_of(from, path))
            .collect()
    };
    all.iter()
        .map(|(from, code)| (from.clone(), named(from, code)))
        .collect()
}

/// Returns the top modules, in the order of the map in ARCHITECTURE.md.
fn documented_order() -> Vec<String> {
    let page = fs::read_to_string("ARCHITECTURE.md").unwrap();
    let map = page
        .split("## Map")
        .nth(1)
        .unwrap()
        .split("\n## ")
        .next()
        .unwrap();
    let cells = map.lines().filter_map(|row| row.split('|').nth(1));
    cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .map(str::to_owned)
        .collect()
}

#[test]
fn imports_point_down_the_map() {
    let order = documented_order();
    let rank = |module: &Module| {
        let place = order.iter().position(|name| *name == module[0]);
        place.unwrap_or_else(|| panic!("add {} to the map in ARCHITECTURE.md", module[0]))
    };
    let all = imports();
    assert!(all.values().flatten().count() > 500, "imports went unseen");
    for (from, targets) in &all {
        for to in targets {
            assert!(
                rank(from) <= rank(to),
                "{from:?} imports {to:?}, which is above it"
            );
        }
    }
}

#[test]
fn no_files_import_each_other() {
    let mut rest = imports();
    // Files that import nothing, or that nothing imports, are dropped. Any that remain form a
    // cycle.
    loop {
        let before = rest.clone();
        let is_imported = |file: &Module| before.values().any(|targets| targets.contains(file));
        rest.retain(|file, targets| {
            targets.retain(|target| before.contains_key(target));
            !targets.is_empty() && is_imported(file)
        });
        if rest == before {
            break;
        }
    }
    assert!(rest.is_empty(), "these import each other: {rest:?}");
}

#[test]
fn every_module_opens_with_its_job() {
    for (module, code) in modules() {
        assert!(code.starts_with("//! "), "{module:?}");
    }
}

#[test]
fn only_the_tables_and_the_kinds_know_of_graphs() {
    for (module, code) in modules() {
        let may_know = ["object", "kinds"].contains(&module[0].as_str());
        assert!(
            may_know || !code.contains("Kind::InferenceGraph"),
            "{module:?}"
        );
    }
}

/// Counts how often the code indexes by a string, as `spec["name"]` does.
fn reads_by_key(code: &str) -> usize {
    let indexes = |before: &str| {
        before.ends_with(|last: char| last.is_alphanumeric() || "])?".contains(last))
    };
    code.match_indices("[\"")
        .filter(|(at, _)| indexes(&code[..*at]))
        .count()
}

#[test]
fn rules_read_through_views() {
    for (module, code) in modules() {
        if module.iter().any(|name| name == "rules") {
            assert_eq!(reads_by_key(&code), 0, "{module:?}");
        }
    }
}

#[test]
fn few_reads_go_by_a_string_key() {
    let count: usize = modules().values().map(|code| reads_by_key(code)).sum();
    assert!(
        (1..400).contains(&count),
        "there are {count}; declare a view"
    );
}

#[test]
fn the_generated_pages_are_current() {
    let folder = TempDir::new().unwrap();
    run(usher(&["generate", "--pages"]).arg(folder.path()), "").success();
    for page in files(folder.path(), "md") {
        let stored = Path::new("docs").join(page.file_name().unwrap());
        assert!(
            fs::read(&page).unwrap() == fs::read(&stored).unwrap(),
            "{stored:?} is old; run `cargo run -- generate --pages docs`"
        );
    }
}

#[test]
fn each_claim_of_security_names_tests_that_exist() {
    let mut grep = std::process::Command::new("grep");
    let found = grep
        .args(["-rhA1", "#.test.", "src", "tests"])
        .output()
        .unwrap();
    let tests = String::from_utf8(found.stdout).unwrap();
    let page = fs::read_to_string("SECURITY.md").unwrap();
    let rows = page.lines().filter(|line| line.starts_with("| "));
    for row in rows.filter(|row| !row.ends_with("| Test |") && !row.ends_with("--- |")) {
        let cell = row.rsplit('|').nth(1).unwrap();
        for name in cell.split(',').map(|name| name.trim_matches([' ', '`'])) {
            assert!(!name.is_empty() && tests.contains(name), "{row}");
        }
    }
}

#[test]
fn each_reason_is_named_by_a_test() {
    let mut all = String::new();
    let mut folders = vec![Path::new("src").to_owned(), Path::new("tests").to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.extend((!path.ends_with("fixtures")).then_some(path));
                continue;
            }
            let text = fs::read_to_string(&path).unwrap_or_default();
            if path
                .iter()
                .any(|part| part == "tests" || part == "tests.rs")
            {
                all += &text;
            } else if let Some((_, tests)) = text.split_once("#[cfg(test)]\nmod tests {") {
                all += tests;
            }
        }
    }
    let words = BTreeSet::from_iter(all.split(|c: char| !c.is_alphanumeric()));
    let table = fs::read_to_string("src/object/reasons.rs").unwrap();
    let values = table.lines().filter_map(|line| line.split_once(" = \""));
    let reasons = Vec::from_iter(values.map(|(_, value)| value.trim_end_matches(['"', ','])));
    assert!(reasons.len() > 60);
    let untried = Vec::from_iter(reasons.iter().filter(|reason| !words.contains(**reason)));
    assert!(untried.is_empty(), "add cases for {untried:?}");
}

/// Clippy's `match_bool` catches a `match` on a bool. No lint catches a `filter` that ignores its
/// argument, or `match ()`.
#[test]
fn a_condition_is_written_as_an_if() {
    for (module, code) in modules() {
        for riddle in [".filter(|_|", ".filter(move |_|", "match () {"] {
            assert!(
                !code.contains(riddle),
                "{module:?} has `{riddle}`; write an `if`"
            );
        }
    }
}
