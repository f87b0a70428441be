//! The keys of the section `ingress` that give services paths in Standard mode. KServe passes over
//! them.

use super::complete::{Complete, Origin};
use crate::{go::template::Template, text::quoted};
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Paths {
    ingress_path_template: String,
    raw_deployment: HttpRoutes,
    #[serde(skip)]
    pub(crate) of_ingress: Option<Template>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HttpRoutes {
    path_match_type: String,
    path_rewrite_target: String,
}

impl Paths {
    /// Whether an Ingress's path is a regular expression with groups.
    pub(crate) fn has_groups(&self) -> bool {
        self.ingress_path_template.contains('(')
    }

    /// Whether an HTTPRoute matches by prefixes, and not by regular expressions.
    pub(crate) fn match_prefixes(&self) -> bool {
        self.raw_deployment.path_match_type == "PathPrefix"
    }

    /// What an HTTPRoute puts in the place of a service's prefix.
    pub(crate) fn rewrite(&self) -> Option<&str> {
        Some(&*self.raw_deployment.path_rewrite_target).filter(|it| !it.is_empty())
    }
}

impl Complete for Paths {
    fn complete(&mut self, _: Origin) -> Result<(), String> {
        let matching = &*self.raw_deployment.path_match_type;
        if !["", "PathPrefix", "RegularExpression"].contains(&matching) {
            return Err(format!(
                "rawDeployment.pathMatchType: {} is not PathPrefix or RegularExpression",
                quoted(matching)
            ));
        }
        if self
            .rewrite()
            .is_some_and(|it| !it.starts_with('/') || !self.match_prefixes())
        {
            return Err(
                "rawDeployment.pathRewriteTarget: it must start with /, and needs the \
                        pathMatchType PathPrefix"
                    .into(),
            );
        }
        if !self.ingress_path_template.is_empty() {
            let template = Template::parse(&self.ingress_path_template);
            self.of_ingress =
                Some(template.map_err(|error| format!("ingressPathTemplate: {error}"))?);
        }
        Ok(())
    }
}
