//! The orders that move files, and the reading of a machine's report.

use tenantbox_fs::Timestamp;

use super::History;
use super::ledger::relative;
use super::link::{Break, Link};
use super::listing::{Difference, MOST_LISTING_BYTES};
use super::mark::Mark;
use super::order::Order;
use super::pull::Pull;
use super::push::Push;
use super::visit::{Result, Visit, expect, new_nonce, next_mark};

const UNLISTED: &str = "the sandbox could not list /workspace, so this call's changes are not saved yet. \
                        Free some of its disk or memory";
const TOO_MANY: &str =
    "too many files have changed to be saved. Remove them, or move them to /tmp or an excluded folder";
const PARTIAL: &str =
    "part of /workspace could not be read, so no deletion is saved yet. Check the owners of its folders";

/// A push that is under way, with the revision of the volume that it was planned for.
pub struct Delivery {
    pub push: Push,
    revision: Option<u64>,
}

impl Visit<'_> {
    /// Whether a path in the workspace is the same on both sides.
    fn syncs(&self) -> impl Fn(&[u8]) -> bool + use<> {
        let takes_newlines = self.mirror.has_gnu_tools();
        let excludes = self.choice.excludes.clone();
        move |path| !excludes.contains(path) && (takes_newlines || !path.contains(&b'\n'))
    }

    pub(super) fn plan_delivery(&mut self) -> Result<Delivery> {
        if self.mirror.revision == Some(self.store.revision()) {
            return Ok(self.nothing_to_deliver());
        }
        let mut delivery = self.compare()?;
        // A process that was left running may have written the same file, and its version must not vanish unseen.
        if delivery.push.overwrites() && self.mirror.may_be_ahead() {
            self.ask_for_report()?;
            delivery = self.compare()?;
        }
        delivery.push.begin(&mut self.mirror.ledger, self.remarks);
        (self.mirror.revision, self.mirror.is_half_pushed) = (None, !delivery.push.is_empty());
        Ok(delivery)
    }

    fn compare(&mut self) -> Result<Delivery> {
        let (revision, is_synced) = (Some(self.store.revision()), self.syncs());
        Ok(Delivery { push: Push::plan(self.store, self.mirror, is_synced)?, revision })
    }

    pub(super) fn nothing_to_deliver(&self) -> Delivery {
        Delivery { push: Push::default(), revision: self.mirror.revision }
    }

    /// Starts an order that makes the machine ready for a command.
    pub(super) fn order_delivery(&self, delivery: &Delivery) -> Order {
        let mut order = Order::default();
        order.call("begin", &[]);
        delivery.push.add_to(&mut order);
        // What is pushed comes back once with the next report, as a process that is left running may change it at any
        // time. A new machine has no such process.
        if self.mirror.history == History::Blank {
            order.call(&format!("rebase {} {}", u8::from(self.mirror.listing), self.store.quota()), &[]);
        }
        let mut room = self.store.room();
        let mut fits = |growth| room.checked_sub(growth).map(|left| room = left).is_some();
        let fitting = self.mirror.ledger.unsaved.iter().filter(|&(path, &size)| fits(self.store.growth(path, size)));
        order.call_on_all("recall", &fitting.map(|(path, _)| relative(path)).collect::<Vec<_>>());
        order
    }

    pub(super) fn settle(&mut self, Delivery { push, revision }: Delivery) {
        push.settle(&mut self.mirror.ledger, self.mirror.history == History::Blank);
        (self.mirror.history, self.mirror.revision) = (History::Known, revision);
        self.mirror.is_half_pushed = false;
    }

    /// Pushes by an order of its own, for what needs the next one's input for itself.
    pub(super) fn deliver(&mut self, mut delivery: Delivery) -> Result<()> {
        let nonce = new_nonce()?;
        let mut link = self.give(&nonce, &self.order_delivery(&delivery))?;
        if delivery.push.has_archive() {
            delivery.push.send(self.store, &mut link, &nonce)?;
        }
        link.end_input();
        expect(&mut link, "end")?;
        link.release();
        self.settle(delivery);
        Ok(())
    }

    pub(super) fn order_report(&self, order: &mut Order) {
        let (old, new) = (u8::from(self.mirror.listing), u8::from(!self.mirror.listing));
        order.call(&format!("report {old} {new} {}", self.store.quota()), &[]);
    }

    /// Takes in what processes that were left running have changed.
    pub fn refresh(&mut self) -> Result<()> {
        self.with_library(Self::ask_for_report)
    }

    fn ask_for_report(&mut self) -> Result<()> {
        let mut order = Order::default();
        self.order_report(&mut order);
        self.report_on(&order, false)
    }

    /// Ends the command that an earlier process may have left, and learns what files the machine has.
    pub(super) fn survey(&mut self) -> Result<()> {
        let (new, quota) = (u8::from(!self.mirror.listing), self.store.quota());
        self.report_on(Order::default().call(&format!("stop >/dev/null; report none {new} {quota}"), &[]), true)
    }

    fn report_on(&mut self, order: &Order, is_survey: bool) -> Result<()> {
        let mut link = self.give(&new_nonce()?, order)?;
        link.end_input();
        let first = next_mark(&mut link)?;
        self.take_report(&mut link, first, is_survey)?;
        link.release();
        Ok(())
    }

    /// `mark` is its first. The ledger moves on to the new listing only if all came, so what did not is reported again.
    pub(super) fn take_report(&mut self, link: &mut Link, mut mark: Mark, is_survey: bool) -> Result<()> {
        self.mirror.reported_at = Some(Timestamp::now());
        let is_quiet = mark.name() == "quiet";
        if is_quiet {
            mark = next_mark(link)?;
        }
        let is_complete = mark.name() == "same" || mark.word(1) == "complete";
        let Some(difference) = self.read_difference(link, &mark)? else {
            return if is_survey { Err(Break::Garbled.into()) } else { Ok(()) };
        };
        let ledger = &mut self.mirror.ledger;
        if mark.word(2) == "nothing" {
            ledger.entries.values_mut().for_each(|entry| entry.is_listed = false);
        }
        let listed: Vec<_> = difference.present.keys().cloned().collect();
        let mut pull = Pull::new(self.store, ledger, self.remarks, is_survey);
        pull.begin(difference, is_complete);
        let has_all = mark.name() == "same" || pull.receive(link)?;
        let is_accounted = has_all && pull.finish();
        if !has_all || !is_complete {
            self.remarks.say(PARTIAL);
            return if is_survey { Err(Break::Garbled.into()) } else { Ok(()) };
        }
        if !is_accounted {
            return Ok(());
        }
        for path in listed {
            self.mirror.ledger.entries.entry(path).and_modify(|entry| entry.is_listed = true);
        }
        self.mirror.listing ^= mark.name() == "listed";
        self.mirror.is_quiet = is_quiet;
        Ok(())
    }

    /// `None`, with a remark, if the machine has none to give.
    fn read_difference(&mut self, link: &mut Link, mark: &Mark) -> Result<Option<Difference>> {
        let terminator = if self.mirror.has_gnu_tools() { 0 } else { b'\n' };
        let remark = match mark.name() {
            "same" => return Ok(Some(Difference::default())),
            "unlisted" => UNLISTED,
            "listed" => match link.collect(MOST_LISTING_BYTES) {
                Ok((text, end)) if end.name() == "files" => {
                    let difference = Difference::read(&text, terminator, self.syncs());
                    return Ok(Some(difference.ok_or(Break::Garbled)?));
                }
                Ok(_) => UNLISTED,
                Err(Break::Garbled) => TOO_MANY,
                Err(cause) => return Err(cause.into()),
            },
            _ => return Err(Break::Garbled.into()),
        };
        self.remarks.say(remark);
        Ok(None)
    }
}
