//! Reads a request's body within limits of size, time and total memory.

use axum::body::Body;
use http::StatusCode;
use http_body_util::BodyExt;
use std::time::Duration;
use tokio::sync::{Semaphore, SemaphorePermit};

/// An update carries two objects, and the API server takes 3 MiB for each.
pub const LARGEST: usize = 8 << 20;
const DEADLINE: Duration = Duration::from_secs(10);
/// Ordinary reviews are below this and need no part of the budget, so large ones cannot crowd them out.
const FREE: usize = 64 << 10;
/// An oversized body is read to its end, up to here, or its sender would not get to see the answer.
const MOST_DISCARDED: usize = 128 << 20;

static BUDGET: Semaphore = Semaphore::const_new(4 * LARGEST);
static READERS: Semaphore = Semaphore::const_new(1024);

pub struct Received {
    /// The whole body, or after a fault its beginning.
    pub bytes: Vec<u8>,
    pub fault: Option<(StatusCode, &'static str)>,
    held: Option<SemaphorePermit<'static>>,
}

const BUSY: (StatusCode, &str) = (StatusCode::TOO_MANY_REQUESTS, "too many large requests are being read; try again");

impl Received {
    fn push(&mut self, data: &[u8]) {
        let length = self.bytes.len() + data.len();
        if self.fault.is_none() && length > LARGEST {
            self.fault =
                Some((StatusCode::PAYLOAD_TOO_LARGE, "the request is larger than 8 MiB; make the object smaller"));
        }
        if self.fault.is_none() && length > FREE {
            match (BUDGET.try_acquire_many(data.len() as u32), &mut self.held) {
                (Ok(more), Some(held)) => held.merge(more),
                (Ok(first), None) => self.held = Some(first),
                (Err(_), _) => self.fault = Some(BUSY),
            }
        }
        if self.fault.is_none() {
            return self.bytes.extend_from_slice(data);
        }
        // The beginning is kept for the uid in it.
        self.bytes.truncate(FREE);
        self.bytes.extend(data.iter().take(FREE - self.bytes.len()));
        self.bytes.shrink_to_fit();
        self.held = None;
    }
}

pub async fn read(mut body: Body) -> Received {
    let mut received = Received { bytes: Vec::new(), fault: None, held: None };
    let Ok(_reader) = READERS.try_acquire() else { return Received { fault: Some(BUSY), ..received } };
    let mut total = 0;
    let whole = tokio::time::timeout(DEADLINE, async {
        while let Some(frame) = body.frame().await.filter(|_| total < MOST_DISCARDED) {
            let Ok(frame) = frame else { return false };
            let data = frame.into_data().unwrap_or_default();
            total += data.len();
            received.push(&data);
        }
        true
    });
    if !whole.await.unwrap_or(false) {
        received
            .fault
            .get_or_insert((StatusCode::REQUEST_TIMEOUT, "the request's body did not arrive whole within 10 seconds"));
    }
    received
}
