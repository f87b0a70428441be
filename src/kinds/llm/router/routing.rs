//! Plans a service's HTTPRoute, and writes the routing part of its status: the addresses and the
//! router's conditions.

use super::{
    acceptance,
    addresses::{self, Address},
    gateways::{self, GatewayId},
    group::Group,
    marks, route, territory,
};
use crate::{
    json::Json,
    kinds::llm::{
        conditions::{GATEWAYS, GROUP, GROUP_DEGRADED, POOL, ROUTES},
        input::PlanInput,
        names,
        view::{Gateway, InferencePool},
    },
    object::{
        FieldPath, Kind, Obstacle, reasons,
        view::{HttpRoute, List, Node, RouteTarget},
    },
    plan::{
        Conditions, State, Verdict,
        claims::{self, Contest, MOST_CLAIMS},
        missing_api,
        notes::annotate,
        readiness,
    },
    text::quoted,
    workload::protection,
};
use serde_json::{Value, json};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// An obstacle, with the type of the condition that reports it.
pub type Fault = (&'static str, Obstacle);

#[derive(Default)]
pub struct Routing {
    /// The service's own HTTPRoute, as it is to be written.
    pub own: Option<Value>,
    foreign: Vec<Arc<Value>>,
    group: Option<Group>,
    /// Whether the service asks for a route in a cluster that serves no HTTPRoutes. It is then
    /// reached only from inside.
    lacks_api: bool,
    /// A label or an annotation that asks for protection that the route would not give.
    ignored: Option<Obstacle>,
    /// The route's claims, and which of them other routes had first.
    contest: Contest,
    /// The digest of the hosts, paths and models that the route matches beyond those that its
    /// namespace owns.
    granted: Option<String>,
}

impl Routing {
    /// Works out a service's routes. Fails if a Gateway or an HTTPRoute that the spec names does
    /// not exist.
    pub fn of(input: PlanInput<'_>) -> Result<Routing, Fault> {
        let router = input.spec.router();
        if input.cx.facts.catalog().lacks(Kind::HttpRoute) {
            return Ok(Routing {
                lacks_api: router.route().is_set(),
                ..Routing::default()
            });
        }
        let named = find_all(router.gateway().refs(), input).map_err(|it| (GATEWAYS, it))?;
        let named = Vec::from_iter(named.iter().map(|gateway| Gateway::of(gateway)));
        Routing::through(&named, input).map_err(|obstacle| (ROUTES, obstacle))
    }

    fn through(named: &[Gateway<'_>], input: PlanInput<'_>) -> Result<Routing, Obstacle> {
        let foreign = gateways::foreign_routes(input)?;
        for route in foreign.iter().map(|route| HttpRoute::of(route)) {
            if route.spec().parent_refs().is_empty() {
                return Err(gateways::invalid(format!(
                    "the HTTPRoute {} names no Gateway; give it parentRefs",
                    quoted(route.name())
                )));
            }
            find_all(route.spec().parent_refs(), input)?;
        }
        let mut routing = Routing {
            foreign,
            group: Group::of(input),
            ..Routing::default()
        };
        if input.spec.router().route().http().spec().is_set() {
            find_all(Node::of(&route::parents(input)).view(), input)?;
            routing.add_own(route::wanted(named, input)?, input)?;
        }
        Ok(routing)
    }

    /// Sets `own` to the wanted `route`, without the claims that other routes had first. No new
    /// route is made if a label or an annotation asks for protection that the route would not give.
    fn add_own(&mut self, mut route: Value, input: PlanInput<'_>) -> Result<(), Obstacle> {
        const KIND: Kind = Kind::HttpRoute;
        self.ignored = marks::ignored(input.service, input.spec).into_iter().next();
        if self.ignored.is_some() && input.live(KIND, route.name()).is_null() {
            return Ok(());
        }
        self.granted = territory::check(&route, input)?;
        if claims::of_route(KIND, &route).len() >= MOST_CLAIMS {
            let message = format!(
                "has {MOST_CLAIMS} or more paths and models, counted for each Gateway and host; use fewer"
            );
            return Err(Obstacle::new(
                reasons::TOO_LARGE,
                FieldPath::new("spec.router.route"),
                message,
            ));
        }
        if let Some(group) = &self.group {
            group.share(&mut route, input)?;
        }
        let service = input.service.json();
        self.contest =
            Contest::new(service, [(KIND, &route)], input.observed, input.cx).only_waiting();
        let lost = &self.contest.lost;
        self.own = if lost.is_empty() {
            Some(route)
        } else {
            claims::restricted(KIND, &route, lost)
        };
        Ok(())
    }

    /// Returns why the service has no route, or has one without the protection that it asks for.
    pub fn lack(&self) -> Option<Verdict> {
        let of_api = self.lacks_api.then(|| missing_api(Kind::HttpRoute));
        let of_claims = || {
            if self.own.is_none() {
                self.loss()
            } else {
                None
            }
        };
        of_api
            .or(self.ignored.as_ref().map(protection::remark))
            .or_else(of_claims)
    }

    /// Returns a message about the hosts, paths or model names that the service's route does not
    /// get, because other routes claimed them first.
    pub fn loss(&self) -> Option<Verdict> {
        self.contest.remark()
    }

    fn routes(&self) -> impl Iterator<Item = HttpRoute<'_>> {
        let foreign = self.foreign.iter().map(Arc::as_ref);
        foreign.chain(&self.own).map(HttpRoute::of)
    }

    /// Returns each of the service's routes paired with each Gateway that it names.
    fn links(&self) -> impl Iterator<Item = (HttpRoute<'_>, RouteTarget<'_>)> {
        let routes = self.routes();
        routes.flat_map(|route| route.spec().parent_refs().iter().map(move |it| (route, it)))
    }

    pub fn report(
        &self,
        status: &mut Value,
        conditions: &mut Conditions,
        input: PlanInput<'_>,
    ) -> Result<(), Fault> {
        self.contest.write(status);
        annotate(status, territory::GRANTED, self.granted.clone());
        let mut addresses = Vec::new();
        let programmed = self
            .survey(&mut addresses, input)
            .map_err(|it| (ROUTES, it))?;
        for key in ["addresses", "router", "url"] {
            status.unset(key);
        }
        for part in [GATEWAYS, ROUTES, POOL, GROUP, GROUP_DEGRADED] {
            conditions.unset(part);
        }
        if input.spec.router().route().is_set() && (self.own.is_some() || self.lack().is_none()) {
            addresses::write(addresses, status, input);
            status.set("router", self.status(input));
            conditions.set(ROUTES, self.verdict(input));
        } else {
            let ingress = input.cx.config.ingress.get().map_err(|it| (ROUTES, it))?;
            let host = input.host(&names::service(input.name()));
            let url = format!("{}://{host}", ingress.llm_scheme());
            status.set("addresses", [json!({"url": url})]);
        }
        if !input.spec.router().gateway().refs().is_empty() {
            conditions.set(GATEWAYS, programmed);
        }
        if let Some(group) = &self.group {
            tell_of(group, conditions);
        }
        if input.spec.scheduler().is_set() {
            conditions.set(POOL, self.pool_verdict(input).map_err(|it| (POOL, it))?);
        }
        Ok(())
    }

    /// Gathers the addresses, and returns whether the Gateways are programmed.
    fn survey(
        &self,
        addresses: &mut Vec<Address>,
        input: PlanInput<'_>,
    ) -> Result<Verdict, Obstacle> {
        let mut verdicts = Vec::new();
        for (route, target) in self.links() {
            if let Some(gateway) = gateways::find(target, input)? {
                let gateway = Gateway::of(&gateway);
                gateways::must_have_class(gateway, input)?;
                addresses.extend(addresses::through(gateway, target, route, input)?);
                verdicts.push(acceptance::of_gateway(gateway));
            }
        }
        Ok(Verdict::worst(verdicts))
    }

    fn verdict(&self, input: PlanInput<'_>) -> Verdict {
        let own = self.own.as_ref().map(|wanted| {
            match input.observed.get(Kind::HttpRoute, wanted.name()) {
                Some(live) => acceptance::of_route(HttpRoute::of(live)),
                None => readiness::not_created(&format!("the HTTPRoute {}", wanted.name())),
            }
        });
        let foreign = self
            .foreign
            .iter()
            .map(|it| acceptance::of_route(HttpRoute::of(it)));
        Verdict::worst(foreign.chain(own))
    }

    fn pool_verdict(&self, input: PlanInput<'_>) -> Result<Verdict, Obstacle> {
        let links = self.links();
        let gateways = Vec::from_iter(links.map(|(_, it)| it.place(input.namespace())));
        let verdict = |pool: &Value| acceptance::of_pool(InferencePool::of(pool), &gateways);
        let name = input.pool();
        if input.spec.scheduler().foreign_pool().is_some() {
            let pool = input
                .cx
                .facts
                .object(Kind::InferencePool, input.namespace(), &name);
            let missing = format!(
                "the InferencePool {} does not exist; create it",
                quoted(&name)
            );
            return Ok(verdict(pool.certain()?.ok_or(gateways::invalid(missing))?));
        }
        // On a tie `max_by_key` takes the last, so the v1 pool is reported and not the alpha one.
        let own = [Kind::AlphaInferencePool, Kind::InferencePool].into_iter();
        let own = own.filter_map(|kind| input.observed.get(kind, &name));
        let best = own.map(verdict).max_by_key(Verdict::is_true);
        Ok(best.unwrap_or_else(|| readiness::not_created(&format!("the InferencePool {name}"))))
    }

    fn status(&self, input: PlanInput<'_>) -> Value {
        let mut uses: BTreeMap<GatewayId<'_>, [BTreeSet<&str>; 2]> = BTreeMap::new();
        for (route, target) in self.links() {
            let place = target.place(input.namespace());
            let [routes, listeners] = uses.entry(place).or_default();
            routes.insert(route.name());
            listeners.extend(target.section_name().get());
        }
        let mut status = json!({});
        for (place, [routes, listeners]) in uses {
            let mut gateway = addresses::reference(Kind::Gateway, place);
            let route = |name| addresses::reference(Kind::HttpRoute, (input.namespace(), name));
            gateway.set(
                "httpRoutes",
                Value::from_iter(routes.into_iter().map(route)),
            );
            gateway.set_some(
                "listeners",
                (!listeners.is_empty()).then(|| json!(listeners)),
            );
            status.list("gateways").push(gateway);
        }
        if input.spec.scheduler().is_set() {
            let own = |kind: Kind, name| json!({"group": kind.group(), "kind": kind.name(), "name": name});
            let pool = own(Kind::InferencePool, input.pool());
            let service = own(Kind::Service, input.picker());
            status.set(
                "scheduler",
                json!({"inferencePool": pool, "service": service}),
            );
        }
        status.set_some("group", self.group.as_ref().map(Group::status));
        status
    }
}

fn find_all(
    targets: List<'_, RouteTarget<'_>>,
    input: PlanInput<'_>,
) -> Result<Vec<Arc<Value>>, Obstacle> {
    let all = targets.iter().map(|target| gateways::find(target, input));
    all.filter_map(Result::transpose).collect()
}

fn tell_of(group: &Group, conditions: &mut Conditions) {
    conditions.set(GROUP, Verdict::yes());
    if !group.outsiders.is_empty() {
        let message = format!(
            "These members serve other models or adapters, and get none of this one's requests: {}",
            group.outsiders.join(", ")
        );
        let degraded = Verdict::new(State::True, reasons::MEMBER_DIVERGENCE, &message);
        conditions.set(GROUP_DEGRADED, degraded);
    }
}
