//! The settings that list features, such as `io-features=local-id+view-index`.

use std::ops::{BitOr, Sub};

/// Declares the setting for a type of flags, from the [`Target`](super::Target)'s getter and setter.
macro_rules! features_setting {
    ($name:literal, $summary:literal, $flags:ty, $get:ident, $set:ident) => {
        $crate::passes::Setting {
            name: $name,
            summary: $summary,
            apply: |options, value| {
                let named = <$flags>::all().iter_names();
                let features = $crate::passes::target::features::parse(named, options.target.$get(), value)?;
                Some(options.with_target(|target| target.$set(features)))
            },
        }
    };
}
pub(super) use features_setting;

/// Reads a list of flags, joined by `+`. `all` and `none` name those sets, and `no-` takes a flag away. A list that
/// starts with `+` changes the `present` flags, and any other replaces them.
pub(super) fn parse<F>(
    named: impl Iterator<Item = (&'static str, F)> + Clone,
    present: F,
    list: &str,
) -> Option<F>
where
    F: Copy + Default + FromIterator<F> + BitOr<Output = F> + Sub<Output = F>,
{
    let find = |name: &str| match name {
        "all" => Some(named.clone().map(|(_, flag)| flag).collect()),
        "none" => Some(F::default()),
        _ => named.clone().find(|known| spelled(known.0) == name).map(|(_, flag)| flag),
    };
    let (start, list) = list.strip_prefix('+').map_or((F::default(), list), |changes| (present, changes));
    list.split_terminator('+').try_fold(start, |flags, item| match item.strip_prefix("no-") {
        Some(name) => Some(flags - find(name)?),
        None => Some(flags | find(item)?),
    })
}

/// The name of a flag's constant as settings and messages spell it, such as `cube-gradients`.
pub(super) fn spelled(constant: &str) -> String {
    constant.to_lowercase().replace('_', "-")
}

#[cfg(test)]
mod tests {
    use crate::passes::IoFeatures as F;

    #[test]
    fn a_list_replaces_or_changes_the_flags() {
        let parse = |list| super::parse(F::all().iter_names(), F::LOCAL_ID | F::MULTIVIEW, list);
        assert_eq!(parse("local-index+values-64"), Some(F::LOCAL_INDEX | F::VALUES_64));
        assert_eq!(parse("+no-multiview+view-index"), Some(F::LOCAL_ID | F::VIEW_INDEX));
        assert_eq!(parse("all+no-local-id"), Some(F::all() - F::LOCAL_ID));
        assert_eq!([parse(""), parse("none")], [Some(F::empty()); 2]);
        assert_eq!(parse("local_id"), None);
    }
}
