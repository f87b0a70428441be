//! The formats and ranges that a single value is checked against, such as a DNS label or a port.

use crate::{
    go::{Quantity, duration},
    json::Json,
    object::names,
    text::quoted,
};
use serde_json::Value;
use std::net::IpAddr;

#[derive(Clone, Copy)]
pub enum Form {
    Any,
    OneOf(&'static [&'static str]),
    Between(i64, i64),
    AtLeast(i64),
    DnsLabel,
    Subdomain,
    Qualified,
    LabelValue,
    PortName,
    PortOrName,
    /// A key in the data of a ConfigMap or a Secret.
    DataKey,
    VariableName,
    HeaderName,
    RelativePath,
    /// A relative path in a volume that the kubelet fills. The kubelet keeps names that start with
    /// two dots for itself.
    FileName,
    AbsolutePath,
    SearchDomain,
    Sysctl,
    IpAddress,
    Amount,
    /// A whole number of at least this value, written as text. This form and the ones after it are
    /// for annotations, which are always text.
    Integer(i64),
    Decimal(f64, f64),
    Seconds(f64, f64),
    WholeSeconds(f64, f64),
}

pub const PORT: Form = Form::Between(1, 65_535);
pub const USER_ID: Form = Form::Between(0, i32::MAX as i64);

impl Form {
    pub fn fault(self, value: &Value) -> Option<String> {
        (!self.fits(value)).then(|| {
            let shown = value.as_str().map_or_else(|| value.to_string(), quoted);
            format!("{shown} is not allowed; use {}", self.wanted())
        })
    }

    fn fits(self, value: &Value) -> bool {
        let text = value.text();
        let is_spelt_with = |marks: &str| {
            text.chars()
                .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
        };
        let stays_below = || text.split('/').all(|part| part != "..");
        match self {
            Form::Any => true,
            Form::OneOf(choices) => choices.contains(&text),
            Form::Between(least, most) => value
                .as_i64()
                .is_some_and(|it| (least..=most).contains(&it)),
            Form::AtLeast(least) => value.as_i64().is_some_and(|it| it >= least),
            Form::DnsLabel => names::is_dns_label(text),
            Form::Subdomain => names::is_subdomain(text),
            Form::Qualified => names::is_qualified(text),
            Form::LabelValue => names::is_label_value(text),
            Form::PortName => names::is_port_name(text),
            Form::PortOrName => PORT.fits(value) || names::is_port_name(text),
            Form::DataKey => {
                text.len() <= 253 && is_spelt_with("-_.") && text != "." && !text.starts_with("..")
            }
            Form::VariableName => text.chars().all(|c| (' '..='~').contains(&c) && c != '='),
            Form::HeaderName => is_spelt_with("-"),
            Form::RelativePath => !text.starts_with('/') && stays_below(),
            Form::FileName => Form::RelativePath.fits(value) && !text.starts_with(".."),
            Form::SearchDomain => {
                text == "." || names::is_subdomain(&text.trim_end_matches('.').replace('_', "a"))
            }
            Form::Sysctl => names::is_subdomain(&text.replace('_', "-").replace('/', ".")),
            Form::AbsolutePath => text.starts_with('/') && stays_below(),
            Form::IpAddress => text.parse::<IpAddr>().is_ok(),
            Form::Amount => Quantity::of(value).is_some_and(|it| it >= Quantity::default()),
            Form::Integer(least) => text.parse::<i32>().is_ok_and(|it| i64::from(it) >= least),
            Form::Decimal(least, most) => text.parse().is_ok_and(|it| (least..=most).contains(&it)),
            Form::Seconds(least, most) => {
                duration::parse(text).is_some_and(|it| (least..=most).contains(&it))
            }
            Form::WholeSeconds(least, most) => duration::parse(text)
                .is_some_and(|it| (least..=most).contains(&it) && (it - it.round()).abs() < 1e-10),
        }
    }

    pub fn wanted(self) -> String {
        let text = match self {
            Form::OneOf([one]) => one,
            Form::OneOf(choices) => return format!("one of {}", choices.join(", ")),
            Form::Between(least, most) => return format!("{least} to {most}"),
            Form::AtLeast(least) | Form::Integer(least) => {
                return format!("a whole number of {least} or more");
            }
            Form::Decimal(least, f64::INFINITY) => return format!("a number of {least} or more"),
            Form::Decimal(least, most) => return format!("a number from {least} to {most}"),
            Form::WholeSeconds(_, f64::INFINITY) => {
                "a time with its unit, in whole seconds, such as 90s or 20m"
            }
            Form::Seconds(least, most) => {
                return format!("a time with its unit, from {least}s to {most}s");
            }
            Form::WholeSeconds(least, most) => {
                return format!("a time with its unit, in whole seconds from {least}s to {most}s");
            }
            Form::Any => "a value",
            Form::DnsLabel => "at most 63 lower-case letters, digits and inner hyphens",
            Form::Subdomain => "lower-case letters, digits, and inner hyphens or dots",
            Form::Qualified => {
                "at most 63 letters, digits and inner - _ or ., after an optional domain and /"
            }
            Form::LabelValue => "at most 63 letters, digits and inner - _ or .",
            Form::PortName => "at most 15 lower-case letters, digits and single inner hyphens",
            Form::PortOrName => "a number from 1 to 65535 without quotes, or the name of a port",
            Form::DataKey => "letters, digits and - _ or .",
            Form::VariableName => "printable ASCII without =",
            Form::HeaderName => "letters, digits and hyphens",
            Form::SearchDomain | Form::Sysctl => "lower-case letters, digits, and inner - _ or .",
            Form::RelativePath | Form::FileName => "a relative path without ..",
            Form::AbsolutePath => "an absolute path without ..",
            Form::IpAddress => "an IP address",
            Form::Amount => "a quantity of 0 or more, such as 500m or 2Gi",
        };
        text.to_owned()
    }
}
