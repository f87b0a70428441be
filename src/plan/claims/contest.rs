//! Decides which of the hosts, paths and model names that a parent claims it gets, and records the
//! claims in the parent's status, so that the parent keeps its priority.

use super::of_routes::of_route;
use crate::{
    json::Json,
    object::{
        Kind,
        claim::{Claim, Claims, Sort},
        keys, reasons,
        view::Object,
    },
    plan::{
        child_kinds::ChildKind,
        conditions::{State, Verdict},
        context::Context,
        notes::annotate,
        observed::Observed,
    },
    text::quoted,
};
use serde_json::{Value, json};

// These keys of `status.annotations` each hold a JSON list of claims.
const HELD: &str = "kserve-usher/claims-held";
const WANTED: &str = "kserve-usher/claims-wanted";

/// How firmly a claim is held, the firmest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tenure {
    /// A live route has the claim.
    Routed,
    /// A route once had the claim. The parent keeps it, so that the requests for a stopped service
    /// do not go to another service.
    Held,
    Wanted,
}

/// A claimant's place in line for a claim, lowest first. Among equals the older object comes first,
/// as it does for a Gateway.
type Rank<'a> = (Tenure, bool, &'a str, &'a str, &'a str);

fn rank(tenure: Tenure, object: &Value) -> Rank<'_> {
    let created = Object::of(object).metadata().creation_timestamp().text();
    (
        tenure,
        created.is_empty(),
        created,
        object.namespace(),
        object.name(),
    )
}

fn listed(parent: &Value, key: &str) -> Claims {
    let text = Object::of(parent).status().annotations().get(key).get();
    text.and_then(|text| serde_json::from_str(text).ok())
        .unwrap_or_default()
}

/// Returns all the claims in a parent's status.
pub fn recorded(parent: &Value) -> impl Iterator<Item = Claim> {
    listed(parent, HELD)
        .into_iter()
        .chain(listed(parent, WANTED))
}

/// Returns the place in line that `claimant`, a route or a parent, has for a claim.
fn rank_of<'a>(claimant: &'a Value, claim: &Claim) -> Rank<'a> {
    let tenure = if Kind::of(claimant).is_some_and(|kind| ChildKind::of(kind).is_route()) {
        Tenure::Routed
    } else if listed(claimant, HELD).contains(claim) {
        Tenure::Held
    } else {
        Tenure::Wanted
    };
    rank(tenure, claimant)
}

/// The outcome of one object's claims: which it holds, which it waits for, and which it has lost.
#[derive(Default)]
pub struct Contest {
    held: Claims,
    /// The claims that the object has no route for yet, whether they are free or not.
    wanted: Claims,
    /// The claims that another object has, or that would take the whole of the shared host.
    pub lost: Claims,
}

impl Contest {
    /// Decides which claims a parent gets. `routes` are the routes that it would have if all its
    /// pods were ready.
    pub fn new<'a>(
        parent: &Value,
        routes: impl IntoIterator<Item = (Kind, &'a Value)>,
        observed: &Observed,
        cx: Context<'_>,
    ) -> Contest {
        let live = observed
            .routes()
            .map(|((kind, _), route)| (route, of_route(*kind, route)));
        let live = Vec::from_iter(live);
        let mut contest = Contest::default();
        for (kind, route) in routes {
            // The members of a routing group share their model.
            let group = route.label(keys::ROUTING_GROUP);
            let is_rival = |other: &Value| {
                group.is_none()
                    || other.label(keys::ROUTING_GROUP) != group
                    || other.namespace() != route.namespace()
            };
            for claim in of_route(kind, route) {
                let routed = live.iter().find(|(_, claims)| claims.contains(&claim));
                let own = rank_of(routed.map_or(parent, |(route, _)| route), &claim);
                let is_behind = |rival: Claim| {
                    let others = cx.facts.claimants(&rival, parent);
                    others
                        .iter()
                        .any(|other| is_rival(other) && rank_of(other, &rival) < own)
                };
                let is_lost = match claim.0 {
                    Sort::Host if cx.config.is_shared_host(&claim.1) => true,
                    Sort::PartOfHost if cx.config.is_shared_host(&claim.1) => false,
                    _ => claim.rivals().any(is_behind),
                };
                if is_lost {
                    contest.lost.insert(claim.clone());
                }
                if is_lost || own.0 == Tenure::Wanted {
                    contest.wanted.insert(claim);
                } else {
                    contest.held.insert(claim);
                }
            }
        }
        contest
    }

    /// Returns the claims as the parent's status records them. Use it while the parent's routes
    /// cannot be rendered.
    pub fn stored(parent: &Value) -> Contest {
        Contest {
            held: listed(parent, HELD),
            wanted: listed(parent, WANTED),
            lost: Claims::new(),
        }
    }

    /// Forgets every claim but the lost ones, which it records as wanted. This is for an object
    /// that holds a claim only while a live route has that claim.
    pub fn only_waiting(self) -> Contest {
        Contest {
            held: Claims::new(),
            wanted: self.lost.clone(),
            lost: self.lost,
        }
    }

    /// Records the held and the wanted claims in the annotations of a status.
    pub fn write(&self, status: &mut Value) {
        for (key, claims) in [(HELD, &self.held), (WANTED, &self.wanted)] {
            let text = (!claims.is_empty()).then(|| json!(claims).to_string());
            annotate(status, key, text);
        }
    }

    /// Returns a verdict that reports one lost claim, if there is any. The claim's holder is not
    /// named, as it may be in another namespace.
    pub fn remark(&self) -> Option<Verdict> {
        let first = self
            .lost
            .iter()
            .find(|claim| claim.0 == Sort::Model)
            .or(self.lost.first());
        let Claim(sort, text) = first?;
        let name = text
            .rsplit(' ')
            .next()
            .unwrap_or_default()
            .trim_start_matches('*');
        let (reason, what, way_out) = match sort {
            Sort::Host | Sort::PartOfHost => (reasons::HOST_SHARED, "host", "use another name"),
            Sort::Path => (reasons::HOST_SHARED, "path", "use another"),
            Sort::Model => (
                reasons::MODEL_NAME_COLLISION,
                "model",
                "rename one model, or put both services in a router.route.group",
            ),
        };
        let message = format!(
            "The {what} {} is taken, so this gets none of its requests until it is free; {way_out}",
            quoted(name)
        );
        Some(Verdict::new(State::True, reason, &message))
    }
}
