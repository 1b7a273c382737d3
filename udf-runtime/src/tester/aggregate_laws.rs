//! What must hold of an aggregate however a host splits, orders, ships and slides its rows.

use arrow_array::{ArrayRef, BooleanArray};
use fastrand::Rng;

use super::compare::Closeness;
use super::encode::{Encoder, Style};
use super::generate::{one_in, pick};
use super::subject::{BoundCall, finished, read};
use super::trial::{Fault, Law, Outcome, Picks, Trial, listed, shown};
use crate::bound::{Aggregate, GroupStates};
use crate::contract::{Groups, Input};
use crate::error::Error;
use crate::types::from_arrow;
use crate::value::Value;

pub(super) const LAWS: &[Law] = &[
    Law { violation: "the result depends on the size of the batches", test: batches },
    Law { violation: "the row entry differs from the batch entry", test: by_row },
    Law { violation: "asking for the result changes the state", test: running },
    Law { violation: "the running results differ from those of the first rows", test: cumulative },
    Law { violation: "a row reaches the wrong group, or gets past a filter", test: grouped },
    Law { violation: "a group is not back at its start after a reset", test: reused },
    Law {
        violation: "the result depends on the order of the rows; if it is meant to, mark it `ordered`",
        test: shuffled,
    },
    Law { violation: "merging the states of parts differs from one pass over the rows", test: merged },
    Law { violation: "a state changes on its way out to a partial state and back", test: shipped },
    Law { violation: "a state that was restored from a partial state goes on differently", test: resumed },
    Law { violation: "merging partial states differs from one pass over the rows", test: exchanged },
    Law { violation: "a sliding frame differs from one pass over the rows that are in it", test: sliding },
    Law { violation: "DISTINCT differs from one pass over the different rows", test: distinct },
];

const ONLY: Groups<'static> = Groups::One(0);

impl Trial<'_> {
    fn aggregate(&self) -> &Aggregate {
        let BoundCall::Aggregate(aggregate) = &self.subject.bound else {
            unreachable!("these laws are for aggregates")
        };
        aggregate
    }

    fn add(&self, states: &mut GroupStates, group: usize, picks: Picks<'_>) -> Result<(), Error> {
        states.update(&self.subject.plain(&self.picked(picks))?, picks.len(), Groups::One(group), None)
    }

    /// A group for each part.
    fn states_of(&self, aggregate: &Aggregate, parts: &[Vec<usize>]) -> Result<GroupStates, Error> {
        let mut states = aggregate.states(parts.len())?;
        parts.iter().enumerate().try_for_each(|(group, part)| self.add(&mut states, group, part))?;
        Ok(states)
    }

    /// Two to four parts, any of which may be empty.
    fn split(&self, rng: &mut Rng) -> Vec<Vec<usize>> {
        let mut parts = vec![Vec::new(); rng.usize(2..=4)];
        let mut homes: Vec<usize> = self.rows.iter().map(|_| rng.usize(..parts.len())).collect();
        if self.plan.is_ordered {
            homes.sort_unstable();
        }
        homes.into_iter().enumerate().for_each(|(row, home)| parts[home].push(row));
        parts
    }

    fn show_parts(&self, parts: &[Vec<usize>]) -> String {
        let show = |part: &Vec<usize>| if part.is_empty() { String::new() } else { shown(self.picked(part)) };
        format!("the parts {}", listed(parts.iter().map(|part| format!("[{}]", show(part)))))
    }
}

pub(super) fn in_batches(aggregate: &Aggregate, inputs: &[Input], rows: usize, size: usize) -> Outcome {
    let mut states = aggregate.states(1)?;
    for start in (0..rows).step_by(size) {
        let len = size.min(rows - start);
        states.update(&inputs.iter().map(|input| input.slice(start, len)).collect::<Vec<_>>(), len, ONLY, None)?;
        states.size()?;
    }
    finished(&states, ONLY)
}

fn batches(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    let size = rng.usize(1..=3);
    let got = in_batches(trial.aggregate(), &trial.subject.plain(&trial.rows)?, trial.rows.len(), size);
    trial.agree(&trial.all(), got, || format!("batches of {size}"))
}

fn by_row(trial: &Trial<'_>, _: &mut Rng) -> Result<(), Fault> {
    let mut states = trial.aggregate().states(2)?;
    let got = trial.rows.iter().try_for_each(|row| states.update_row(row, 1)).and_then(|()| states.finish_row(1));
    trial.agree(&trial.all(), got.map(|result| vec![result]), String::new)
}

fn running(trial: &Trial<'_>, _: &mut Rng) -> Result<(), Fault> {
    let mut states = trial.aggregate().states(1)?;
    let added = trial.all().chunks(1).try_for_each(|row| {
        trial.add(&mut states, 0, row)?;
        // Only their effect on the state is of interest here.
        let _ = (states.finish(ONLY), states.partials(ONLY));
        Ok(())
    });
    trial.agree(&trial.all(), added.and_then(|()| finished(&states, ONLY)), || "a running result".into())
}

fn cumulative(trial: &Trial<'_>, _: &mut Rng) -> Result<(), Fault> {
    let (aggregate, all) = (trial.aggregate(), trial.all());
    let each: Result<Vec<_>, Error> = (1..=all.len()).map(|count| trial.expected(&all[..count])).collect();
    let got = aggregate.states(1)?.running(&trial.subject.plain(&trial.rows)?, all.len(), 0);
    let got = got.and_then(|results| read(&results, aggregate.data_type()));
    trial.compare(trial.closeness(), each.map(|results| results.concat()), got, String::new)
}

fn grouped(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    const GROUPS: usize = 3;
    let groups: Vec<usize> = trial.rows.iter().map(|_| rng.usize(..GROUPS)).collect();
    let choices: &[_] = if rng.bool() { &[Some(true)] } else { &[Some(true), Some(true), Some(false), None] };
    let filter: Vec<Option<bool>> = trial.rows.iter().map(|_| pick(rng, choices)).collect();
    let mut parts = vec![Vec::new(); GROUPS];
    (0..groups.len()).filter(|row| filter[*row] == Some(true)).for_each(|row| parts[groups[row]].push(row));

    let mut states = trial.aggregate().states(GROUPS)?;
    let mask = (choices.len() > 1).then(|| BooleanArray::from(filter));
    let added = states.update(&trial.subject.plain(&trial.rows)?, groups.len(), Groups::Each(&groups), mask.as_ref());
    let how = |group: usize| format!("group {} of {}", group + 1, trial.show_parts(&parts));
    if let Err(error) = added {
        let group = error.row().and_then(|row| groups.get(row)).map_or(0, |group| *group);
        return trial.agree(&parts[group], Err(error), || how(group));
    }
    // All groups at once, unless one of them has no result.
    let together = finished(&states, Groups::Range(0..GROUPS)).ok();
    for (group, part) in parts.iter().enumerate() {
        let known = together.as_ref().map(|results| Ok(vec![results[group].clone()]));
        trial.agree(part, known.unwrap_or_else(|| finished(&states, Groups::One(group))), || how(group))?;
    }
    states.discard(GROUPS - 1)?;
    trial.agree(&parts[GROUPS - 1], finished(&states, ONLY), || {
        format!("{}, after dropping the others", how(GROUPS - 1))
    })
}

fn reused(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    let again = &trial.all()[..rng.usize(..=trial.rows.len())];
    let Ok(mut states) = trial.states_of(trial.aggregate(), &[trial.all()]) else { return Ok(()) };
    if rng.bool() {
        states.reset(0)?
    } else {
        states.resize(0).and_then(|()| states.resize(1))?
    }
    let got = trial.add(&mut states, 0, again).and_then(|()| finished(&states, ONLY));
    trial.agree(again, got, || format!("these rows, a reset, then {}", shown(trial.picked(again))))
}

fn shuffled(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    if trial.plan.is_ordered {
        return Ok(());
    }
    let mut rows = trial.rows.clone();
    if rng.bool() {
        rows.reverse()
    } else {
        rng.shuffle(&mut rows)
    }
    trial.agree(&trial.all(), trial.subject.run_plain(&rows), || format!("the order {}", shown(rows.iter().copied())))
}

/// Neighbours merge in a random tree, so that states which were merged are merged again.
fn merged(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    let parts = trial.split(rng);
    let got = trial.states_of(&trial.aggregate().combinable()?, &parts).and_then(|mut states| {
        let mut left: Vec<usize> = (0..parts.len()).collect();
        while left.len() > 1 {
            let at = rng.usize(1..left.len());
            states.combine(left[at - 1], None, left.remove(at))?;
        }
        finished(&states, ONLY)
    });
    trial.agree(&trial.all(), got, || trial.show_parts(&parts))
}

/// The same merges with and without serialisation, so that they must agree to the last digits.
fn shipped(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    let (aggregate, parts) = (trial.aggregate(), trial.split(rng));
    let (true, Ok(states)) = (aggregate.merges(), trial.states_of(aggregate, &parts)) else { return Ok(()) };
    let total = |merge: &dyn Fn(&mut GroupStates, usize) -> Result<(), Error>| {
        let mut total = aggregate.states(1)?;
        (0..parts.len()).try_for_each(|group| merge(&mut total, group))?;
        finished(&total, ONLY)
    };
    let direct = total(&|total, group| total.combine(0, Some(&states), group));
    let got = total(&|total, group| total.merge(&states.partials(Groups::One(group))?, ONLY));
    if trial.is_overflow(&trial.all(), &got) {
        return Ok(());
    }
    trial.compare(Closeness { is_reassociated: false, ..trial.closeness() }, direct, got, || trial.show_parts(&parts))
}

/// As a host does that keeps no state in native memory between rows.
fn resumed(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    // With a copy of the generator, the other laws get the inputs that a seed has always given them.
    let (aggregate, parts) = (trial.aggregate(), trial.split(&mut rng.clone()));
    let resume = |earlier: GroupStates, part: &Vec<usize>| {
        let mut later = aggregate.states(1)?;
        later.restore(&earlier.partials(ONLY)?, ONLY)?;
        trial.add(&mut later, 0, part).map(|()| later)
    };
    let got = parts.iter().try_fold(aggregate.states(1)?, resume).and_then(|states| finished(&states, ONLY));
    trial.agree(&trial.all(), got, || trial.show_parts(&parts))
}

/// As a host's exchange may hand them back.
fn recoded_partials(states: &GroupStates, rng: &mut Rng) -> Result<ArrayRef, Error> {
    let planned = states.aggregate().partial_data_type();
    let values = read(&states.partials(Groups::Range(0..states.groups()))?, planned)?;
    Encoder { style: pick(rng, &[Style::PLAIN, Style::ALL]), rng }.array(&values, &from_arrow(planned)?)
}

/// Two workers each merge the partial states of half of the parts, and a third merges theirs.
fn through_partials(trial: &Trial<'_>, workers: [&Aggregate; 2], parts: &[Vec<usize>], rng: &mut Rng) -> Outcome {
    let mut last = workers[0].states(1)?;
    let (front, back) = parts.split_at(parts.len() / 2);
    for (worker, parts) in workers.into_iter().zip([front, back]) {
        let mut middle = worker.states(2)?;
        let mut groups: Vec<usize> = parts.iter().map(|_| rng.usize(..2)).collect();
        groups.sort_unstable();
        middle.merge(&recoded_partials(&trial.states_of(worker, parts)?, rng)?, Groups::Each(&groups))?;
        last.merge(&recoded_partials(&middle, rng)?, ONLY)?;
    }
    finished(&last, ONLY)
}

fn exchanged(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    if !trial.aggregate().merges() {
        return Ok(());
    }
    let parts = trial.split(rng);
    let got = through_partials(trial, [trial.aggregate(), &trial.subject.call.aggregate()?], &parts, rng);
    trial.agree(&trial.all(), got, || format!("{}, shared between two bindings of the call", trial.show_parts(&parts)))
}

fn sliding(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    let is_wide = one_in(rng, 8);
    let (width, by_row) = (if is_wide { 20 } else { rng.usize(1..=3) }, rng.bool());
    let picks: Vec<usize> = trial.all().into_iter().cycle().take(if is_wide { 45 } else { trial.rows.len() }).collect();
    let (rows, mut window) = (trial.picked(&picks), trial.aggregate().window()?);
    let columns = trial.subject.plain(&rows)?;
    let inputs = |row: usize| columns.iter().map(|column| column.slice(row, 1)).collect::<Vec<_>>();
    let means = match trial.aggregate() {
        aggregate if aggregate.retracts() => "retract",
        aggregate if aggregate.merges() => "merge",
        _ => "update",
    };
    for last in 0..rows.len() {
        let mut moved = if by_row { window.add_row(rows[last]) } else { window.add(&inputs(last), 1) };
        if let Some(left) = last.checked_sub(width) {
            moved = moved
                .and_then(|()| if by_row { window.remove_row(rows[left]) } else { window.remove(&inputs(left), 1) });
        }
        let frame = &picks[(last + 1).saturating_sub(width)..=last];
        let how = || format!("a frame of {width} that slides by `{means}`, now on {}", shown(trial.picked(frame)));
        match moved.map(|()| window.value()) {
            // The window may hold any of the rows so far, in any grouping, and cannot go on.
            Err(error) => return trial.agree(&picks[last.saturating_sub(width)..=last], Err(error), how),
            Ok(got) if !is_wide || last % 4 == 0 => {
                trial.agree(frame, got.map(|result: Value<'_>| vec![result]), how)?
            }
            Ok(_) => {}
        }
    }
    Ok(())
}

fn distinct(trial: &Trial<'_>, rng: &mut Rng) -> Result<(), Fault> {
    // Widening may make two rows one, and DISTINCT chooses its own order.
    if trial.plan.is_ordered || !trial.subject.types().eq(trial.subject.call.contract().row_arguments()) {
        return Ok(());
    }
    let mut different = trial.all();
    different.retain(|row| !trial.rows[..*row].contains(&trial.rows[*row]));
    let (aggregate, parts) = (trial.aggregate().distinct()?, trial.split(rng));
    trial.agree(&different, through_partials(trial, [&aggregate; 2], &parts, rng), || trial.show_parts(&parts))
}
