//! The pure core, one call at a time, and `usher check` over many services.
#![allow(clippy::unwrap_used)]

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use serde_json::Value;
use usher::api::{
    Context, Kind, Observed,
    admit::{self, Request},
    offline::Inputs,
    plan_service, simulate,
};

fn one_object(criterion: &mut Criterion) {
    let mut inputs = Inputs::default();
    inputs.add(
        "s3.yaml".into(),
        include_bytes!("../examples/s3.yaml"),
        "team",
        &mut Default::default(),
    );
    let config = &inputs.own_config(None);
    let facts = &inputs.facts();
    let request = |kind, object| Request {
        writer: &admit::Administrator,
        kind,
        object,
        old: None,
        config,
        facts,
    };
    let written: &Value = &inputs.objects.last().unwrap().object;
    let service = admit::mutate(request(Kind::InferenceService, written)).0;
    let cx = Context { config, facts };
    let (plan, _) = simulate::until_ready(Kind::InferenceService, &mut service.clone(), cx);
    let mut pod = plan
        .children
        .iter()
        .find_map(|(_, child)| child["spec"].get("template"))
        .unwrap()
        .clone();
    pod["metadata"]["namespace"] = "team".into();

    criterion.bench_function("default", |run| {
        run.iter(|| admit::mutate(request(Kind::InferenceService, written)))
    });
    criterion.bench_function("validate", |run| {
        run.iter(|| admit::validate(request(Kind::InferenceService, &service)))
    });
    criterion.bench_function("inject", |run| {
        run.iter(|| admit::mutate(request(Kind::Pod, &pod)))
    });
    criterion.bench_function("render", |run| {
        run.iter(|| plan_service(&service, &Observed::default(), cx))
    });
}

fn check(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("check");
    for count in [1_000, 10_000] {
        let one = include_str!("../examples/model.yaml");
        let text: String = (0..count)
            .map(|number| format!("---\n{}", one.replace("iris", &format!("m{number}"))))
            .collect();
        group
            .sample_size(10)
            .throughput(Throughput::Elements(count));
        group.bench_with_input(BenchmarkId::from_parameter(count), &text, |run, text| {
            run.iter(|| {
                let mut inputs = Inputs::default();
                inputs.add(
                    "all.yaml".into(),
                    text.as_bytes(),
                    "team",
                    &mut Default::default(),
                );
                let config = inputs.own_config(None);
                let facts = inputs.facts();
                inputs
                    .objects
                    .iter()
                    .map(|input| input.admit(None, &config, &facts).1)
                    .collect::<Vec<_>>()
            });
        });
    }
}

criterion_group!(benches, one_object, check);
criterion_main!(benches);
