//! gRPC connections, for the mesh and for etcd. An address may come from a Secret, so no error
//! names it.

use crate::kinds::mesh::etcd::Tls;
use http::uri::PathAndQuery;
use prost::Message;
use rustls::{
    DigitallySignedStruct, SignatureScheme,
    client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
};
use rustls_platform_verifier::Verifier;
use std::{error::Error, sync::Arc, time::Duration};
pub use tonic::transport::Channel;
use tonic::{
    Code, Request, Status,
    client::Grpc,
    transport::{ClientTlsConfig, Endpoint, Identity},
};
use tonic_prost::ProstCodec;

const DEADLINE: Duration = Duration::from_secs(10);
const CONNECT: Duration = Duration::from_secs(3);
/// The interval of HTTP/2 pings, which are sent only while a call is open. They end a watch whose
/// connection is dead.
const PING: Duration = Duration::from_secs(30);

/// A certificate verifier that, like Go's, also accepts a server that presents one of the trusted
/// certificates itself, even if that is a CA's or has no chain.
#[derive(Debug)]
struct ServerCheck {
    given: Vec<CertificateDer<'static>>,
    chains: Verifier,
}

impl ServerCertVerifier for ServerCheck {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        stapled: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.given.iter().any(|given| given == leaf) {
            Ok(ServerCertVerified::assertion())
        } else {
            self.chains
                .verify_server_cert(leaf, chain, name, stapled, now)
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chains.verify_tls12_signature(message, leaf, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.chains.verify_tls13_signature(message, leaf, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}

/// Returns a channel that connects on first use, and again after a break.
pub fn open(address: &str, tls: Option<&Tls>) -> Result<Channel, String> {
    let uri = |host: &str| {
        format!("http{}://{host}", if tls.is_some() { "s" } else { "" })
            .parse::<http::Uri>()
            .map_err(|_| "an address is not HOST:PORT")
    };
    let mut endpoint = Endpoint::from(uri(address)?)
        .connect_timeout(CONNECT)
        .http2_keep_alive_interval(PING);
    if let Some(tls) = tls {
        let unusable = || "a certificate or a key is not usable PEM".to_owned();
        let given = CertificateDer::pem_slice_iter(tls.trusted.as_bytes())
            .collect::<Result<Vec<_>, _>>()
            .map_err(|_| unusable())?;
        let chains =
            Verifier::new_with_extra_roots(given.clone(), Arc::new(aws_lc_rs::default_provider()))
                .map_err(|_| unusable())?;
        let origin = uri(tls.authority.as_deref().unwrap_or(address))?;
        let mut settings = ClientTlsConfig::new()
            .domain_name(origin.host().unwrap_or_default().trim_matches(['[', ']']))
            .timeout(CONNECT);
        if let Some((certificate, key)) = &tls.identity {
            settings = settings.identity(Identity::from_pem(certificate, key));
        }
        endpoint = endpoint
            .origin(origin)
            .tls_config_with_verifier(settings, Arc::new(ServerCheck { given, chains }))
            .map_err(|_| unusable())?;
    }
    Ok(endpoint.connect_lazy())
}

/// Returns a gRPC client once the channel can take a call.
pub async fn ready(channel: Channel) -> Result<Grpc<Channel>, Status> {
    let mut client = Grpc::new(channel);
    client
        .ready()
        .await
        .map_err(|error| Status::from_error(error.into()))?;
    Ok(client)
}

/// Awaits a call, and fails it with `DeadlineExceeded` after `DEADLINE`.
pub async fn in_time<T>(call: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
    tokio::time::timeout(DEADLINE, call)
        .await
        .unwrap_or_else(|_| Err(Status::deadline_exceeded("no reply in 10 s")))
}

/// Makes a gRPC call with one request and one reply. Fails with `DeadlineExceeded` if that takes
/// longer than `DEADLINE`.
pub async fn unary<Q: Message + 'static, A: Message + Default + 'static>(
    channel: Channel,
    method: &'static str,
    request: Request<Q>,
) -> Result<A, Status> {
    let call = async {
        ready(channel)
            .await?
            .unary(
                request,
                PathAndQuery::from_static(method),
                ProstCodec::default(),
            )
            .await
    };
    in_time(call).await.map(tonic::Response::into_inner)
}

/// Whether a call failed because the server was unreachable, unavailable or too slow.
pub fn is_unanswered(status: &Status) -> bool {
    status.source().is_some() || matches!(status.code(), Code::Unavailable | Code::DeadlineExceeded)
}

/// Returns the innermost cause of a failed call, cut off where a certificate error would quote the
/// host.
pub fn cause(status: &Status) -> String {
    match std::iter::successors(status.source(), |error| (*error).source()).last() {
        Some(cause) => cause
            .to_string()
            .split('"')
            .next()
            .unwrap_or_default()
            .trim()
            .to_owned(),
        None => format!("{:?}: {}", status.code(), status.message()),
    }
}
