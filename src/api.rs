//! What the tests, the benchmarks and the fuzz targets use of the private modules. It is no promise
//! to other programs, and nothing in this crate imports it.

pub use crate::{
    facts::given::Given,
    go::{
        encoding::{Layout, encode, normalized},
        merge::strategic,
        quantity::Quantity,
        template::{Template, expand_in_container},
    },
    json::{
        access::{Json, only},
        patch::between,
    },
    kinds::{
        mesh::{
            model::{Model, is_model},
            wire,
        },
        service::plan::plan as plan_service,
    },
    object::{keys, kind::Kind, mode::Mode},
    plan::{
        conditions::Verdict,
        context::Context,
        drift::{adoption::controller_of, change::changed, ownership::claim},
        observed::Observed,
    },
};
