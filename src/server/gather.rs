//! Sends the answers that are ready together in one write.
//!
//! The HTTP/2 library writes each answer of more than 256 bytes by itself, and a write costs more
//! than defaulting a service does.

use std::{pin::pin, time::Duration};
use tokio::{
    io::{self, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream, Join, ReadHalf},
    time::timeout,
};

const ROOM: usize = 32 << 10;
/// How long the remaining output may take to be sent once the HTTP server is done with the
/// connection.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// Runs `converse` on `stream`, with its writes passed through a pipe that batches them.
pub async fn through_pipe<S, F>(
    stream: S,
    converse: impl FnOnce(Join<ReadHalf<S>, DuplexStream>) -> F,
) where
    S: AsyncRead + AsyncWrite,
    F: Future<Output = ()>,
{
    let (reader, mut writer) = io::split(stream);
    let (inlet, mut outlet) = io::duplex(ROOM);
    let mut sending = pin!(async {
        let mut batch = Vec::with_capacity(ROOM);
        while outlet.read_buf(&mut batch).await? > 0 {
            writer.write_all(&batch).await?;
            writer.flush().await?;
            batch.clear();
        }
        writer.shutdown().await
    });
    tokio::select! {
        biased;
        () = converse(io::join(reader, inlet)) => drop(timeout(LAST_WORDS, sending).await),
        _ = &mut sending => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn all_that_was_written_arrives_before_the_end() {
        let text = Vec::from_iter((0..5 * ROOM).map(|it| it as u8));
        let (mut client, server) = io::duplex(100);
        let mut heard = Vec::new();
        let (read, ()) = tokio::join!(
            client.read_to_end(&mut heard),
            through_pipe(server, async |mut it| it.write_all(&text).await.unwrap()),
        );
        read.unwrap();
        assert!(heard == text);
    }

    #[tokio::test]
    async fn a_client_that_is_gone_ends_the_conversation() {
        let (_, server) = io::duplex(100);
        let endless = through_pipe(server, async |mut it| {
            it.write_all(b"hello").await.unwrap();
            std::future::pending().await
        });
        assert!(timeout(LAST_WORDS * 10, endless).await.is_ok());
    }
}
