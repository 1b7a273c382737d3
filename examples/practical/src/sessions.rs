use udf_runtime::prelude::*;

#[derive(Clone, Copy, Record)]
struct Session {
    started: Timestamp,
    ended: Timestamp,
    events: i64,
}

struct Sessionize {
    gap: TimeDelta,
}

/// A bag of sessions, earliest first, as in `sessionize('2025-06-01 09:00', '30 minutes')`.
///
/// A session ends where the next event is more than the constant gap away. The rows need not be sorted.
#[udf(aggregate)]
impl Sessionize {
    fn new(gap: TimeDelta) -> Result<Self> {
        if gap < TimeDelta::zero() { Err("the gap cannot be negative".into()) } else { Ok(Self { gap }) }
    }

    fn update(&self, sessions: &mut Vec<Session>, at: Timestamp) -> Result<(), Overflow> {
        self.insert(sessions, Session { started: at, ended: at, events: 1 })
    }

    fn merge(&self, sessions: &mut Vec<Session>, other: &[Session]) -> Result<(), Overflow> {
        other.iter().try_for_each(|session| self.insert(sessions, *session))
    }

    fn finish(sessions: &[Session]) -> Vec<Session> {
        sessions.to_vec()
    }
}

impl Sessionize {
    /// Keeps the sessions sorted and apart, so that a state grows with them and not with the events.
    fn insert(&self, sessions: &mut Vec<Session>, mut new: Session) -> Result<(), Overflow> {
        let is_apart = |earlier: &Session, later: &Session| {
            later.started > earlier.ended && !later.started.since(earlier.ended).is_ok_and(|pause| pause <= self.gap)
        };
        let first = sessions.partition_point(|old| is_apart(old, &new));
        let end = first + sessions[first..].partition_point(|old| !is_apart(&new, old));
        for old in &sessions[first..end] {
            let events = new.events.try_add(old.events)?;
            new = Session { started: new.started.min(old.started), ended: new.ended.max(old.ended), events };
        }
        sessions.splice(first..end, [new]);
        Ok(())
    }
}
