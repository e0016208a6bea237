//! Finds functions that do nothing but start copies of themselves.
//!
//! Recursion through a pipeline is ordinary, so a function with any way to stop is let through. If it does not stop,
//! the call's limit on tasks ends it.

use std::collections::HashMap;

use bstr::ByteSlice;
use tenantbox_shell::CommandOutline;

use super::paths::is_among;
use super::{Blocked, Check};

/// Commands that cannot end a recursion.
const IDLE_COMMANDS: &[&str] = &[":", "echo", "sleep", "true"];
/// How many functions a cycle may pass through.
const LONGEST_CYCLE: usize = 4;

type Bodies<'a> = HashMap<&'a [u8], Vec<&'a CommandOutline>>;

pub fn check(outlines: &[CommandOutline]) -> Check {
    if !outlines.iter().any(|command| command.concurrent && command.function.is_some()) {
        return Ok(());
    }
    let mut bodies = Bodies::new();
    for (function, command) in outlines.iter().filter_map(|command| Some((command.function.as_deref()?, command))) {
        bodies.entry(function).or_default().push(command);
    }
    let next: HashMap<_, _> =
        bodies.iter().filter_map(|(name, body)| Some((*name, only_callee(body, &bodies)?))).collect();
    let is_bomb = |name: &&[u8]| {
        let mut callees = std::iter::successors(next.get(name), |(callee, _)| next.get(callee)).take(LONGEST_CYCLE);
        next.get(name).is_some_and(|(_, multiplies)| *multiplies) && callees.any(|(callee, _)| callee == name)
    };
    match next.keys().copied().filter(is_bomb).min() {
        None => Ok(()),
        Some(name) => Err(Blocked::destructive(format_args!(
            "The function '{}' is a fork bomb: it starts copies of itself without end. Give it a condition to stop.",
            name.as_bstr()
        ))),
    }
}

/// The one function that `body` calls, with no arguments, if it does nothing else. And whether it starts several at once.
fn only_callee<'a>(body: &[&'a CommandOutline], bodies: &Bodies) -> Option<(&'a [u8], bool)> {
    let mut calls = Vec::new();
    for command in body {
        match &command.words[..] {
            [Some(name)] if bodies.contains_key(&name[..]) => calls.push((&name[..], command.concurrent)),
            [Some(name), ..] if is_among(name, IDLE_COMMANDS) => {}
            _ => return None,
        }
    }
    let (callee, _) = *calls.first()?;
    let multiplies = calls.len() > 1 && calls.iter().any(|(_, is_concurrent)| *is_concurrent);
    calls.iter().all(|(name, _)| *name == callee).then_some((callee, multiplies))
}
