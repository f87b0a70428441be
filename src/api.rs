//! What the tests, the benchmarks and the fuzz targets use of the private modules. It is no promise
//! to other programs, and nothing in this crate imports it. Items are listed one by one, since the
//! compiler reports no dead code among what is exported.

pub mod admit {
    pub use crate::{
        admit::{Request, mutate, validate},
        rules::writer::Administrator,
    };
}

pub mod builtin {
    pub use crate::config::builtin::{data, storage_container};
}

pub mod inject {
    pub use crate::inject::pod;
}

pub mod manifest {
    pub use crate::manifest::{Places, decode, parse, to_yaml};
}

pub mod offline {
    pub use crate::offline::{Inputs, built_in_config, stock};
}

pub mod report {
    pub use crate::offline::report::text;
}

pub mod simulate {
    pub use crate::offline::simulate::{mesh, objects, pods, until_ready};
}

pub use crate::{
    config::{Config, Site, mesh::MeshSite},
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
        size::{Budget, Size},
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
        drift::{
            adoption::controller_of,
            change::{TemplateUpdate, changed},
            ownership::claim,
        },
        observed::Observed,
    },
};
