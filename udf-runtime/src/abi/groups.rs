//! Group numbers, in both directions.

use std::ptr::null;

use super::c::UdfGroups;
use super::pointers::{Growing, read, violation};
use crate::contract::Groups;
use crate::error::{Error, Result};

/// The struct for `count` numbers, which borrows from `groups`.
#[inline]
pub(super) fn lend(groups: &Groups<'_>, count: usize) -> UdfGroups {
    let (each, first, step) = match groups {
        Groups::One(group) => (null(), *group, 0),
        Groups::Each(groups) => (groups.as_ptr(), 0, 0),
        Groups::Range(groups) => (null(), groups.start, 1),
    };
    UdfGroups { count, each, first, step, ..UdfGroups::blank() }
}

/// Runs `work` on a host's numbers: one for each of `rows`, or without that, the groups to give values for.
///
/// # Safety
/// The struct follows the header.
#[inline]
pub(super) unsafe fn receive<T>(
    groups: *const UdfGroups,
    rows: Option<usize>,
    work: impl FnOnce(Groups<'_>) -> Result<T>,
) -> Result<T> {
    // SAFETY: the header has the struct start with its size.
    let UdfGroups { count, each, first, step, .. } = unsafe { read(groups) }?;
    if let Some(rows) = rows.filter(|rows| *rows != count) {
        return Err(violation(format_args!("there are {count} group numbers for {rows} rows")).into());
    }
    match step {
        // SAFETY: the header has `each`, unless it is null, list `count` groups.
        _ if !each.is_null() => work(Groups::Each(unsafe { std::slice::from_raw_parts(each, count) })),
        0 if rows.is_some() || count == 1 => work(Groups::One(first)),
        0 => work(Groups::Each(&vec![first; count])),
        1 => work(Groups::Range(first..first.saturating_add(count))),
        _ => Err(violation(format_args!("UdfGroups.step is {step}, not 0 or 1")).into()),
    }
}

/// Refuses a number that a library would use to index past its states.
pub(super) fn check(groups: &Groups<'_>, existing: usize) -> Result<(), Error> {
    match groups.iter().find(|group| *group >= existing) {
        Some(group) => Err(Error::execution(format!("there is no group {group} among {existing}"))),
        None => Ok(()),
    }
}
