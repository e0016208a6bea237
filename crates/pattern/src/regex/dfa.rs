//! Says whether there is a match in one pass over the text, with the lazy DFA of `regex-automata`.
//!
//! It is built for one-byte characters alone, which keeps it small, and hands text with others back to the caller.

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_syntax::hir::{self, ClassBytes, ClassBytesRange, Hir};
use tenantbox_budget::{Budget, Stop};

use super::look::Look;
use super::program::Program;
use super::tree::{Node, UNBOUNDED};
use crate::class::ByteSet;

const MOST_STEPS: usize = 2000;
const MOST_NFA_BYTES: usize = 256 << 10;
const BYTES_BETWEEN_POLLS: usize = 256;

pub(super) struct Dfa(DFA);

impl Dfa {
    /// `None` if the pattern is too large, or is not regular.
    pub(super) fn new(tree: &Node, program: &Program) -> Option<Self> {
        if program.steps.len() > MOST_STEPS {
            return None;
        }
        let nfa_config = thompson::Config::new()
            .utf8(false)
            .which_captures(WhichCaptures::None)
            .nfa_size_limit(Some(MOST_NFA_BYTES));
        let nfa = thompson::Compiler::new().configure(nfa_config).build_from_hir(&translate(tree)?).ok()?;
        let tells_wide_apart = |node: &Node| match node {
            Node::Class(class) => class.has_wide_members(),
            Node::Look(look) => program.utf8 && look.is_about_words(),
            _ => false,
        };
        let mut config = DFA::config();
        if tree.find(&tells_wide_apart).is_some() {
            config = (0x80..=0xff).fold(config, |config, byte| config.quit(byte, true));
        }
        DFA::builder().configure(config).build_from_nfa(nfa).ok().map(Self)
    }

    pub(super) fn new_cache(&self) -> Cache {
        self.0.create_cache()
    }

    /// `None` if it cannot tell.
    #[inline]
    pub(super) fn is_match(
        &self,
        text: &[u8],
        from: usize,
        cache: &mut Cache,
        budget: &Budget,
    ) -> Result<Option<bool>, Stop> {
        let context = start::Config::new().look_behind(text[..from].last().copied());
        let Ok(mut state) = self.0.start_state(cache, &context) else { return Ok(None) };
        for chunk in text[from..].chunks(BYTES_BETWEEN_POLLS) {
            budget.poll()?;
            for &byte in chunk {
                let Ok(next) = self.0.next_state(cache, state, byte) else { return Ok(None) };
                state = next;
                if state.is_tagged() {
                    return Ok((!state.is_quit()).then(|| state.is_match()));
                }
            }
        }
        Ok(self.0.next_eoi_state(cache, state).ok().map(|state| state.is_match()))
    }
}

fn translate(node: &Node) -> Option<Hir> {
    let children = || node.children().iter().map(translate).collect::<Option<Vec<_>>>();
    Some(match node {
        Node::Literal { bytes, ignore_case: false } => Hir::literal(&bytes[..]),
        Node::Literal { bytes, .. } if bytes.len() <= MOST_STEPS => {
            Hir::concat(bytes.iter().map(|&byte| one_of(ByteSet::of_ranges(&[byte, byte]).with_both_cases())).collect())
        }
        Node::Class(class) => one_of(class.narrow),
        Node::Look(look) => Hir::look(translate_look(*look)?),
        Node::Sequence(_) | Node::Group(..) => Hir::concat(children()?),
        Node::Alternation(_) => Hir::alternation(children()?),
        Node::Repeat(body, repetition) => Hir::repetition(hir::Repetition {
            min: repetition.min as u32,
            max: (repetition.max != UNBOUNDED).then_some(repetition.max as u32),
            greedy: true,
            sub: Box::new(translate(body)?),
        }),
        Node::ResetStart => Hir::empty(),
        _ => return None,
    })
}

fn one_of(bytes: ByteSet) -> Hir {
    Hir::class(hir::Class::Bytes(ClassBytes::new(bytes.iter().map(|byte| ClassBytesRange::new(byte, byte)))))
}

fn translate_look(look: Look) -> Option<hir::Look> {
    Some(match look {
        Look::TextStart => hir::Look::Start,
        Look::TextEnd => hir::Look::End,
        Look::LineStart => hir::Look::StartLF,
        Look::LineEnd => hir::Look::EndLF,
        Look::LastLineEnd => return None,
        Look::WordBoundary => hir::Look::WordAscii,
        Look::NotWordBoundary => hir::Look::WordAsciiNegate,
        Look::WordStart => hir::Look::WordStartAscii,
        Look::WordEnd => hir::Look::WordEndAscii,
        Look::NotAfterWord => hir::Look::WordStartHalfAscii,
        Look::NotBeforeWord => hir::Look::WordEndHalfAscii,
    })
}
