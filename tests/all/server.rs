//! The admission server by itself: certificates, bad requests and shutdown.

use crate::support::{
    assert_mentions, eventually,
    http::{Http, issue},
    manager::Manager,
    process::{free_port, usher},
    until,
};
use base64::{Engine, engine::general_purpose::STANDARD};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use serde_json::{Value, json};
use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    os::unix::fs::symlink,
    path::Path,
    sync::Arc,
};
use tempfile::TempDir;
use usher::api::Json;

const MUTATE: &str = "/mutate-serving-kserve-io-v1beta1-inferenceservice";

fn standalone(certificates: &Path, logs: &Path) -> Manager {
    let mut command = usher(&["serve", "--standalone", "--modelmesh", "--cert-dir"]);
    command.arg(certificates);
    let manager = Manager::spawn(command, free_port(), logs);
    manager.wait_until_ready();
    manager
}

fn started() -> (Manager, Http, TempDir) {
    let folder = TempDir::new().unwrap();
    let manager = standalone(folder.path(), folder.path());
    let client = Http::new(
        manager.port,
        Some(&fs::read_to_string(folder.path().join("tls.crt")).unwrap()),
        None,
    );
    (manager, client, folder)
}

fn review(name: &str) -> Value {
    serde_json::from_slice(&fs::read(format!("examples/reviews/{name}.json")).unwrap()).unwrap()
}

#[test]
fn the_curl_lines_that_it_prints_work() {
    let (manager, _, folder) = started();
    let greeting = eventually("the greeting", || {
        Some(manager.process.log()).filter(|log| log.contains("/mutate-pods"))
    });
    let answers = greeting
        .lines()
        .filter(|line| line.starts_with("curl "))
        .map(|line| {
            let mut shell = std::process::Command::new("sh");
            shell.current_dir(folder.path());
            let printed = crate::support::process::run(
                shell.args(["-c", line]).env("no_proxy", "127.0.0.1"),
                "",
            )
            .success();
            serde_json::from_str::<Value>(&printed).unwrap()["response"].take()
        });
    let [service, faulty, graph, pod] = &answers.collect::<Vec<_>>()[..] else {
        panic!("{greeting}")
    };
    let patch = |answer: &Value| {
        String::from_utf8(STANDARD.decode(answer["patch"].text()).unwrap()).unwrap()
    };
    assert_mentions(&patch(service), &["/spec/predictor/model", "Standard"]);
    assert_mentions(&patch(pod), &["storage-initializer", "s3://models/iris"]);
    let fields: Vec<_> = faulty["status"]["details"]["causes"]
        .items()
        .iter()
        .map(|cause| cause["field"].text())
        .collect();
    assert_eq!(
        fields,
        [
            "spec.predictor.minReplicas",
            "spec.predictor.model.resources.limits.memory"
        ]
    );
    assert_mentions(graph["status"]["message"].text(), &["cycle"]);
}

#[test]
fn answers_in_the_version_of_the_request() {
    let (_manager, client, _folder) = started();
    for version in ["admission.k8s.io/v1", "admission.k8s.io/v1beta1"] {
        let mut request = review("service");
        request.set("apiVersion", version);
        let answer = client.post(MUTATE, &request).unwrap();
        assert_eq!(
            [&answer["apiVersion"], &answer["response"]["uid"]],
            [version, "example-service"]
        );
    }
}

#[test]
fn modelmeshs_own_path_judges_multi_model_runtimes_of_either_kind() {
    let (_manager, client, _folder) = started();
    for (kind, multi_model) in [
        ("ServingRuntime", true),
        ("ClusterServingRuntime", true),
        ("ServingRuntime", false),
    ] {
        let mut request = review("service");
        let metadata =
            json!({"name": "own", "annotations": {"serving.kserve.io/autoscalerClass": "none"}});
        request["request"]["object"] = json!({
            "kind": kind,
            "metadata": metadata,
            "spec": {"multiModel": multi_model, "grpcEndpoint": "port:8001"},
        });
        let answer = client
            .post(
                "/validate-serving-modelmesh-io-v1alpha1-servingruntime",
                &request,
            )
            .unwrap();
        assert_eq!(
            (
                answer["response"]["allowed"] == false,
                answer.to_string().contains("autoscalerClass")
            ),
            (multi_model, multi_model)
        );
    }
}

#[test]
fn a_bad_request_is_refused_with_its_uid_and_the_cause() {
    let (manager, client, _folder) = started();
    let with = |object: &str| {
        format!(
            r#"{{"apiVersion":"admission.k8s.io/v1","request":{{"uid":"u","object":{object}}}}}"#
        )
    };
    for (body, cause) in [
        (
            with(&format!(r#"{{"a":"{}"}}"#, "x".repeat(9 << 20))),
            "8 MiB",
        ),
        (
            with(&format!(r#"{{"a":{}{}}}"#, "[".repeat(100), "]".repeat(99))),
            "not JSON",
        ),
        (
            with(&format!(
                r#"{{"a":{}{}}}"#,
                "[".repeat(500),
                "]".repeat(500)
            )),
            "deeper",
        ),
        (
            with(&format!(r#"{{"a":[{}0]}}"#, "0,".repeat(200_000))),
            "values",
        ),
        (
            with(r#"{"spec":{"predictor":{"minReplicas":"one"}}}"#),
            "spec.predictor.minReplicas",
        ),
        (with(r#"{"kind":"Pod"}"#), "kind InferenceService"),
        (with("7"), "not a JSON object"),
    ] {
        let (code, answer) = client.send("POST", MUTATE, "application/json", body.into());
        assert_eq!(code, 200, "{answer}");
        assert_mentions(&answer, &[r#""uid":"u""#, r#""allowed":false"#, cause]);
    }
    assert_eq!(
        client
            .send("POST", MUTATE, "application/json", b"\xff".into())
            .0,
        400
    );
    assert_eq!(
        client.post(MUTATE, &review("service")).unwrap()["response"]["allowed"],
        true
    );
    assert_eq!(manager.metric(&["webhook_panics"]), 0.0);
}

#[test]
fn an_object_as_large_as_the_api_server_takes_is_admitted() {
    let (_manager, client, _folder) = started();
    let mut request = review("service");
    request["request"]["object"]["metadata"]["annotations"] = json!({"notes": "x".repeat(3 << 20)});
    request["request"]["oldObject"] = request["request"]["object"].clone();
    assert_eq!(
        client.post(MUTATE, &request).unwrap()["response"]["allowed"],
        true
    );
}

#[test]
fn a_connection_that_says_nothing_is_closed() {
    let (manager, _, _folder) = started();
    let mut silent = TcpStream::connect(("127.0.0.1", manager.port)).unwrap();
    silent
        .set_read_timeout(Some(std::time::Duration::from_secs(60)))
        .unwrap();
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
}

#[test]
fn follows_the_certificate_and_keeps_the_last_good_one() {
    let folder = TempDir::new().unwrap();
    let mounted = folder.path().join("mounted");
    // As the kubelet does it: the files are links through `..data`, which is swapped by a rename.
    let publish = |version: &str| {
        let authority = issue(&mounted.join(version));
        symlink(version, mounted.join("..next")).unwrap();
        fs::rename(mounted.join("..next"), mounted.join("..data")).unwrap();
        authority
    };
    let first = publish("..1");
    ["tls.crt", "tls.key"]
        .iter()
        .for_each(|file| symlink(Path::new("..data").join(file), mounted.join(file)).unwrap());
    let manager = standalone(&mounted, folder.path());
    let trusts = |authority: &str| {
        Http::new(manager.port, Some(authority), None)
            .post(MUTATE, &review("service"))
            .is_ok()
    };
    assert!(trusts(&first) && manager.metric(&["usher_certificate_expiry"]) > 0.0);

    let second = publish("..2");
    until("the swapped certificate", || trusts(&second));
    assert!(!trusts(&first));

    let spare = folder.path().join("spare");
    let third = issue(&folder.path().join("spare"));
    fs::rename(spare.join("tls.crt"), mounted.join("tls.crt")).unwrap();
    until("half a pair to be noticed", || {
        manager.metric(&["certwatcher_read_certificate_errors"]) > 0.0
    });
    assert!(trusts(&second));
    fs::rename(spare.join("tls.key"), mounted.join("tls.key")).unwrap();
    until("the whole pair", || trusts(&third));
}

#[test]
fn ends_cleanly_on_sigterm() {
    let (mut manager, client, _folder) = started();
    client.post(MUTATE, &review("service")).unwrap();
    assert!(manager.process.terminate().success());
}

/// Opens connections that send `sent`, and then neither read nor close.
fn hold(port: u16, count: usize, sent: &[u8]) -> Vec<TcpStream> {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let connect = |_| {
        let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        let _ = stream.write_all(sent);
        stream
    };
    (0..count).map(connect).collect()
}

#[test]
fn clients_that_hold_on_to_a_port_make_room_for_the_next() {
    let (manager, client, _folder) = started();
    let _held = [
        hold(manager.port, 400, b""),
        hold(manager.probe_port, 200, b"GET /healthz HTTP/1.1\r\n\r\n"),
        hold(
            manager.metrics_port,
            200,
            b"GET /metrics HTTP/1.1\r\nUnfinished: ",
        ),
    ];
    assert_eq!(
        client.post(MUTATE, &review("service")).unwrap()["response"]["allowed"],
        true
    );
    assert_eq!(manager.readiness().0, 200);
    until("the oldest to be closed", || {
        manager.metric(&["process_open_fds"]) < 560.0
    });
}

#[test]
fn bodies_that_never_come_make_room_for_a_review() {
    let (manager, client, folder) = started();
    let mut trusted = rustls::RootCertStore::empty();
    trusted
        .add(CertificateDer::from_pem_file(folder.path().join("tls.crt")).unwrap())
        .unwrap();
    let tls = rustls::ClientConfig::builder_with_provider(
        rustls::crypto::aws_lc_rs::default_provider().into(),
    );
    let tls = Arc::new(
        tls.with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(trusted)
            .with_no_client_auth(),
    );
    let stall = |stream: TcpStream| {
        let session =
            rustls::ClientConnection::new(tls.clone(), "localhost".try_into().unwrap()).unwrap();
        let mut stream = rustls::StreamOwned::new(session, stream);
        write!(
            stream,
            "POST {MUTATE} HTTP/1.1\r\nContent-Length: 100000\r\n\r\n"
        )
        .unwrap();
        stream
    };
    let _held: Vec<_> = (0..320)
        .map(|_| stall(TcpStream::connect(("127.0.0.1", manager.port)).unwrap()))
        .collect();
    assert_eq!(
        client.post(MUTATE, &review("service")).unwrap()["response"]["allowed"],
        true
    );
    until("the oldest to be turned out", || {
        manager.process.log().contains("this one was the oldest")
    });
}

#[test]
fn raises_its_descriptor_limit_and_passes_over_a_suite_that_it_lacks() {
    let folder = TempDir::new().unwrap();
    let mut command = std::process::Command::new("sh");
    command.args([
        "-c",
        r#"ulimit -Sn 256 && exec "$@""#,
        "sh",
        env!("CARGO_BIN_EXE_usher"),
        "serve",
        "--standalone",
    ]);
    command.arg(
        "--tls-cipher-suites=TLS_RSA_WITH_AES_128_CBC_SHA,TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
    );
    command.arg("--cert-dir").arg(folder.path());
    let manager = Manager::spawn(command, free_port(), folder.path());
    manager.wait_until_ready();
    assert!(manager.metric(&["process_max_fds"]) > 256.0);
    assert_mentions(
        &manager.process.log(),
        &["WARN", "TLS_RSA_WITH_AES_128_CBC_SHA"],
    );
}
