//! The commands reach a cluster as kubectl does.

use crate::support::{
    assert_mentions,
    control_plane::{ADMIN_TOKEN, Cluster},
    process::{Output, free_port, run, usher},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use std::{
    fs,
    io::{BufRead, BufReader, Write, copy},
    net::{TcpListener, TcpStream},
    sync::mpsc,
};

/// An X.509 version 1 certificate, as `openssl x509 -req` makes when it is given no extension.
const OLD_CERTIFICATE: &str = "\
-----BEGIN CERTIFICATE-----
MIIBFTCBvQIUXVOFzb+Gr4Zeoc+H5iL5o+26ddAwCgYIKoZIzj0EAwIwDjEMMAoG
A1UEAwwDb2xkMB4XDTI2MTIyNTE2MzM0MFoXDTI2MTIyNjE2MzM0MFowDjEMMAoG
A1UEAwwDb2xkMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEMeuqGuh8+rZBHA8h
cOUEhiW+uyz4U3frvDwoBgI3ogQcGECOrcVeD/w5llgTm6sU2w3GBALP++pDuEvu
OekmfDAKBggqhkjOPQQDAgNHADBEAiBqwjTRr0AljGdDxODSAdPBaA8SEFgvFWSA
qVn0ZsduSAIgVrVPVjqVwxMH0i6RIRfajj3hpZ/KDqB6o/+vyGOZTQw=
-----END CERTIFICATE-----
";

fn connect(cluster: &Cluster, edit: impl FnOnce(&mut Value), proxy: &str) -> Output {
    let file = cluster.kubeconfig("edited", ADMIN_TOKEN);
    let mut config: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    edit(&mut config);
    fs::write(&file, config.to_string()).unwrap();
    let mut command = usher(&["uninstall", "--dry-run"]);
    run(
        command
            .env("KUBECONFIG", file)
            .env("HTTPS_PROXY", proxy)
            .env_remove("NO_PROXY")
            .env_remove("no_proxy"),
        "",
    )
}

/// Starts an HTTP proxy that leads only to the test's API server. Returns its port, and a channel
/// with the first line of each request.
fn tunnel(cluster: &Cluster) -> (u16, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let target = cluster.port;
    let port = listener.local_addr().unwrap().port();
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        for mut near in listener.incoming().map_while(Result::ok) {
            let lines = BufReader::new(&near).lines().map_while(Result::ok);
            let _ = sender.send(
                lines
                    .take_while(|line| !line.is_empty())
                    .collect::<Vec<_>>()
                    .remove(0),
            );
            near.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let far = TcpStream::connect(("127.0.0.1", target)).unwrap();
            for (from, to) in [(&near, &far), (&far, &near)] {
                let mut from = from.try_clone().unwrap();
                let mut to = to.try_clone().unwrap();
                std::thread::spawn(move || copy(&mut from, &mut to));
            }
        }
    });
    (port, receiver)
}

#[test]
fn proxies_token_files_and_old_certificates() {
    let cluster = Cluster::start();
    connect(&cluster, |_| {}, &format!("127.0.0.1:{}", free_port())).success();

    let (port, requests) = tunnel(&cluster);
    connect(
        &cluster,
        |config| {
            config["clusters"][0]["cluster"]["proxy-url"] =
                format!("http://127.0.0.1:{port}").into()
        },
        "",
    )
    .success();
    assert_mentions(
        &requests.try_recv().unwrap(),
        &[&format!("CONNECT 127.0.0.1:{}", cluster.port)],
    );

    let token = cluster.directory.path().join("token");
    fs::write(&token, format!("{ADMIN_TOKEN}\r\n")).unwrap();
    connect(
        &cluster,
        |config| config["users"][0]["user"] = json!({"tokenFile": token}),
        "",
    )
    .success();

    let key = rcgen::KeyPair::generate().unwrap().serialize_pem();
    let user = json!({
        "client-certificate-data": STANDARD.encode(OLD_CERTIFICATE),
        "client-key-data": STANDARD.encode(key),
    });
    assert_mentions(
        &connect(&cluster, |config| config["users"][0]["user"] = user, "").err,
        &["X.509 version 1"],
    );
}
