//! Reads a request's body within limits of size, time and total memory.

use super::evicting_budget::{EvictingBudget, Share};
use axum::body::{Body, HttpBody};
use http::StatusCode;
use http_body_util::BodyExt;
use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

/// The most bytes that a body may have. An update carries two objects, and the API server takes 3
/// MiB for each.
pub const LARGEST: usize = 8 << 20;
const DEADLINE: Duration = Duration::from_secs(10);
/// The size up to which a body needs no part of `BUDGET`. Ordinary reviews are smaller, so large
/// ones cannot crowd them out.
const FREE: usize = 64 << 10;
/// The most bytes that are read of an oversized body. Unless it is read to its end, its sender does
/// not get to see the answer.
const MOST_DISCARDED: usize = 128 << 20;

static BUDGET: Semaphore = Semaphore::const_new(4 * LARGEST);
/// The memory budget for the first `FREE` bytes of each body, and for each request's `OVERHEAD`.
static UNDER_WAY: LazyLock<Arc<EvictingBudget>> = LazyLock::new(|| EvictingBudget::new(20 << 20));
const OVERHEAD: usize = 20 << 10;

pub struct Received {
    /// The whole body, or after a fault its beginning.
    pub bytes: Vec<u8>,
    pub fault: Option<(StatusCode, &'static str)>,
    /// The token that is cancelled when the request has to make room for newer ones.
    pub evicted: CancellationToken,
    held: Option<SemaphorePermit<'static>>,
    _share: Share,
}

pub const EVICTED: (StatusCode, &str) = (
    StatusCode::TOO_MANY_REQUESTS,
    "too many requests are under way, and this one was the oldest; try again",
);
const BUSY: (StatusCode, &str) = (
    StatusCode::TOO_MANY_REQUESTS,
    "too many large requests are being read; try again",
);

impl Received {
    /// Appends a chunk of the body, or records a fault if there is no room for it. `declared` is
    /// the length that the sender has announced, if any.
    fn push(&mut self, data: &[u8], declared: Option<usize>) {
        let length = self.bytes.len() + data.len();
        if self.fault.is_none() && length > self.bytes.capacity() {
            // The declared length is reserved at once where possible, since growing in steps leaves
            // each earlier copy with the allocator.
            let most = if length > FREE { LARGEST } else { FREE };
            self.fault = self
                .make_room(declared.unwrap_or(2 * length).min(most).max(length))
                .err();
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

    fn make_room(&mut self, capacity: usize) -> Result<(), (StatusCode, &'static str)> {
        if capacity > LARGEST {
            return Err((
                StatusCode::PAYLOAD_TOO_LARGE,
                "the request is larger than 8 MiB; make the object smaller",
            ));
        }
        if capacity > FREE {
            self.held = None;
            self.held = Some(BUDGET.try_acquire_many(capacity as u32).map_err(|_| BUSY)?);
        }
        self.bytes.reserve_exact(capacity - self.bytes.len());
        Ok(())
    }
}

pub async fn read(mut body: Body) -> Received {
    let declared = body
        .size_hint()
        .exact()
        .and_then(|length| usize::try_from(length).ok());
    let expected = declared.unwrap_or(FREE).min(FREE);
    let evicted = CancellationToken::new();
    let share = UNDER_WAY.take(OVERHEAD + expected, &evicted);
    let mut received = Received {
        bytes: Vec::new(),
        fault: None,
        evicted: evicted.clone(),
        held: None,
        _share: share,
    };
    let mut total = 0;
    let whole = tokio::time::timeout(DEADLINE, async {
        while let Some(frame) = body.frame().await
            && total < MOST_DISCARDED
        {
            let Ok(frame) = frame else { return false };
            let data = frame.into_data().unwrap_or_default();
            total += data.len();
            received.push(&data, declared);
        }
        true
    });
    let fault = match evicted.run_until_cancelled(whole).await {
        Some(Ok(true)) => None,
        Some(_) => Some((
            StatusCode::REQUEST_TIMEOUT,
            "the request's body did not arrive whole within 10 seconds",
        )),
        None => Some(EVICTED),
    };
    received.fault = received.fault.or(fault);
    received
}
