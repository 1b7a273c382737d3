//! Compares two releases by the calls that each accepts, so that the resolver says what a change does.

use std::collections::BTreeSet;
use std::fmt;

use udf_runtime::{Argument, Function, Signature, Type};

use super::release::{Listed, Release};

/// What an argument that no signature names might be. Each widens to some others.
const PLAIN: &str = "boolean,tinyint,smallint,int,long,utinyint,usmallint,uint,ulong,float,double,biginteger,\
    bigdecimal(10,2),chararray,bytearray,date,time(us),datetime(us),duration(us)";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Adds,
    /// Queries go on working.
    Alters,
    Breaks,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    pub effect: Effect,
    /// A function, or a call of one.
    subject: String,
    what: String,
    /// `namespace.name`
    pub function: String,
    /// The earlier overload whose calls it is about, if it is not about all.
    pub overload: Option<String>,
}

impl Change {
    pub fn text(&self) -> String {
        format!("{}{}{}", self.subject, if self.what.is_empty() { "" } else { ": " }, self.what)
    }

    /// Whether calls that go on working may give other values.
    pub fn moves_calls(&self) -> bool {
        self.what.starts_with(MOVED)
    }

    /// Whether it is no reason to drop an index or a view. Only SQLite has trust. Any second overload makes bytes
    /// ambiguous, and a stored call that relied on their being parsed then fails with that message.
    pub fn spares_stored_calls(&self) -> bool {
        let is_parsed = self.subject.contains("bytearray") && !self.overload.iter().any(|it| it.contains("bytearray"));
        self.what == NOT_INNOCUOUS || (self.what == AMBIGUOUS && is_parsed)
    }
}

const AMBIGUOUS: &str = "it is now ambiguous";
const MOVED: &str = "it now reaches";
const NOT_INNOCUOUS: &str = "it is no longer innocuous, so a schema that is not trusted cannot use it";

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.effect {
            Effect::Adds => "added",
            Effect::Alters => "changed",
            Effect::Breaks => "BREAKS",
        };
        write!(f, "{label:8}{}", self.text())
    }
}

/// Those that break come last, where a terminal leaves them in view.
pub fn between(old: &Release, new: &Release) -> BTreeSet<Change> {
    let mut changes = BTreeSet::new();
    let mut note = |effect, function: &Function, call: Option<(&str, &Signature)>, what: String| {
        let subject = call.map_or_else(|| function.to_string(), |(_, types)| format!("{function}({types})"));
        let function = format!("{}.{}", function.namespace(), function.name());
        changes.insert(Change { effect, subject, what, function, overload: call.map(|call| call.0.to_owned()) });
    };
    for function in new.registry.functions() {
        let earlier = namesake(old, function).map_or(&[][..], |earlier| old.overloads(earlier));
        let is_new = |listed: &&Listed| {
            !listed.shortened && earlier.iter().all(|other| other.shortened || other.signature != listed.signature)
        };
        for (listed, overload) in new.overloads(function).iter().zip(function.overloads()).filter(|it| is_new(&it.0)) {
            note(Effect::Adds, function, Some((&listed.signature, overload.signature())), String::new());
        }
    }
    for before in old.registry.functions() {
        let what = match namesake(new, before) {
            None => "it is gone".to_owned(),
            Some(after) if after.kind() != before.kind() => {
                format!("it was {} and is now {}", before.kind(), after.kind())
            }
            Some(after) if old.is_derived(before) && !new.is_derived(after) => {
                "a function of the author's has taken this name".to_owned()
            }
            Some(after) => {
                calls((old, before), (new, after), &mut note);
                continue;
            }
        };
        note(Effect::Breaks, before, None, what);
    }
    for host in old.registry.host_names(|_| false).iter().filter(|host| namesake(new, &host.function).is_some()) {
        let is_lost = |name: &&String| {
            !new.registry
                .function(name)
                .is_ok_and(|now| now.is_try() == host.function.is_try() && is_same(now, &host.function))
        };
        let is_scalar_no_more = namesake(new, &host.function).is_some_and(|now| now.kind() != host.function.kind());
        if let Some(name) = host.names.iter().find(is_lost).filter(|_| !is_scalar_no_more) {
            note(Effect::Breaks, &host.function, None, format!("the name `{name}` no longer reaches it"));
        }
    }
    changes
}

fn is_same(a: &Function, b: &Function) -> bool {
    let names = |function: &Function| (function.namespace().to_lowercase(), function.name().to_lowercase());
    names(a) == names(b)
}

fn namesake<'a>(release: &'a Release, function: &Function) -> Option<&'a Function> {
    let found = release.registry.function(&format!("{}.{}", function.namespace(), function.name()));
    found.ok().filter(|found| !found.is_try())
}

/// Each fault is told once for an overload, with the plainest call that shows it.
fn calls(
    (old, before): (&Release, &Function),
    (new, after): (&Release, &Function),
    note: &mut impl FnMut(Effect, &Function, Option<(&str, &Signature)>, String),
) {
    let mut told = BTreeSet::new();
    for types in probes(before, after) {
        let arguments: Vec<Argument> = types.iter().cloned().map(Argument::column).collect();
        let Ok(was) = before.resolve(&arguments) else { continue };
        let was = old.reached(&was);
        let found = match after.resolve(&arguments) {
            Ok(call) => differences(was, new.reached(&call), new.overloads(after)),
            Err(error) if error.to_string().contains("is ambiguous") => {
                vec![(Effect::Breaks, AMBIGUOUS.into())]
            }
            Err(_) => vec![(Effect::Breaks, "it no longer fits an overload".into())],
        };
        for (effect, what) in found.into_iter().filter(|(_, what)| told.insert((&was.signature, what.clone()))) {
            note(effect, before, Some((&was.signature, &Signature::new(types.clone(), None))), what);
        }
    }
}

/// The types of both versions' signatures, and then each of those with one argument of another type.
fn probes(before: &Function, after: &Function) -> Vec<Vec<Type>> {
    let plain: Signature = PLAIN.parse().expect("these are types");
    let own = before.overloads().iter().chain(after.overloads()).flat_map(|overload| {
        let (fixed, rest) = (overload.signature().fixed(), overload.signature().rest());
        (0..=rest.map_or(0, |_| 2))
            .map(move |more| Vec::from_iter(fixed.iter().chain(rest.into_iter().cycle().take(more)).cloned()))
    });
    let mut all: Vec<Vec<Type>> = own.collect();
    for types in all.clone() {
        for (position, other) in (0..types.len()).flat_map(|at| plain.fixed().iter().map(move |ty| (at, ty))) {
            all.push([&types[..position], std::slice::from_ref(other), &types[position + 1..]].concat());
        }
    }
    all
}

/// What differs for a call that reached `was` and now reaches `is`, which is one of `all`.
fn differences(was: &Listed, is: &Listed, all: &[Listed]) -> Vec<(Effect, String)> {
    let mut found = Vec::new();
    let mut note = |holds: bool, effect, what: String| found.extend(holds.then_some((effect, what)));
    let shown = |schema: &Option<String>| schema.clone().unwrap_or_else(|| "set by the call".to_owned());
    let (from, to) = (shown(&was.output), shown(&is.output));
    note(was.output != is.output, Effect::Breaks, format!("its result was {from} and is now {to}"));
    let has_moved = was.signature != is.signature;
    note(has_moved, Effect::Alters, format!("{MOVED} ({}), not ({})", is.signature, was.signature));
    note(was.spec.arguments != is.spec.arguments, Effect::Breaks, "its table now supplies other constants".into());
    for (position, (a, b)) in was.parameters.iter().zip(&is.parameters).enumerate().filter(|_| !was.shortened) {
        let name = a.name.as_ref().map_or_else(|| format!("argument {}", position + 1), |name| format!("`{name}`"));
        let is_renamed = a.name.as_ref().is_some_and(|a| !b.name.as_ref().is_some_and(|b| a.eq_ignore_ascii_case(b)));
        note(is_renamed, Effect::Breaks, format!("{name} is now called `{}`", b.name.as_deref().unwrap_or("_")));
        note(b.constant && !a.constant, Effect::Breaks, format!("{name} must now be a constant"));
        let nulls = if b.strict { "no longer reaches the function" } else { "now reaches the function" };
        note(a.strict != b.strict, Effect::Breaks, format!("a null for {name} {nulls}"));
        if let (Some(a), Some(b)) = (&a.default, &b.default) {
            note(a != b, Effect::Breaks, format!("the default of {name} was {} and is now {}", a.literal, b.literal));
        }
    }
    if was.shortened {
        let what = "an overload of its own now takes this call, in place of the defaults";
        note(!is.shortened, Effect::Breaks, what.into());
        return found;
    }
    note(
        is.volatile && !was.volatile,
        Effect::Breaks,
        "it is now volatile, so no index or generated column can use it".into(),
    );
    note(is.ordered && !was.ordered, Effect::Breaks, "it is now ordered, so a call must give an order".into());
    note(was.ordered && !is.ordered, Effect::Breaks, "it is no longer ordered, so a call cannot give an order".into());
    note(was.innocuous && !is.innocuous, Effect::Breaks, NOT_INNOCUOUS.into());
    let is_kept = |listed: &Listed| {
        listed.storable && !listed.shortened && listed.signature == was.signature && listed.partial == was.partial
    };
    let has_lost_states = was.storable && is.storable && (has_moved || !all.iter().any(is_kept));
    note(has_lost_states, Effect::Breaks, "the states that it stored no longer merge with new ones".into());
    note(
        was.secret != is.secret,
        Effect::Alters,
        format!("it is {} secret", if is.secret { "now" } else { "no longer" }),
    );
    if let (None, Some(advice)) = (&was.deprecated, &is.deprecated) {
        note(true, Effect::Alters, format!("it is deprecated{}{advice}", if advice.is_empty() { "" } else { ": " }));
    }
    found
}
