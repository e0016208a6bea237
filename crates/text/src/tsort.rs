use std::collections::{BTreeMap, VecDeque};

use bstr::ByteSlice;
use tenantbox_command::{Budget, Context, Error, Result, Status, Usage, quote};

use crate::shared::input::{self, is_blank};

static USAGE: Usage = Usage::new(
    "[FILE]",
    "Read pairs of words, and print all the words so that each first comes before its second.",
    &[],
);

#[derive(Default)]
struct Node<'a> {
    name: &'a [u8],
    /// How many of those that must come before it have not been printed.
    waiting_for: usize,
    successors: Vec<usize>,
}

struct Graph<'a> {
    nodes: Vec<Node<'a>>,
    /// The nodes that have not been printed, in the order of their names.
    remaining: Vec<usize>,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    args.limit_operands(1)?;
    let source = input::or_stdin(&args.operands)[0];
    let name = quote::if_needed(source);
    let text =
        input::open(context, source)?.read_to_end().map_err(|error| error.about(format!("{name}: read error")))?;
    let mut graph = Graph::parse(&text, &name, context.budget)?;
    loop {
        graph.print_unblocked(context)?;
        if graph.remaining.is_empty() {
            return Ok(0);
        }
        context.fail(format_args!("{name}: input contains a loop:"));
        for node in graph.break_a_loop(context.budget)? {
            context.warn(graph.nodes[node].name.as_bstr());
        }
    }
}

impl<'a> Graph<'a> {
    fn parse(text: &'a [u8], source: &str, budget: &Budget) -> Result<Self> {
        let (mut nodes, mut indexes) = (Vec::<Node>::new(), BTreeMap::new());
        let mut first = None;
        for name in text.split(|&byte| is_blank(byte)).filter(|word| !word.is_empty()) {
            budget.poll()?;
            budget.grow(&mut nodes, 1)?;
            let index = *indexes.entry(name).or_insert_with(|| {
                nodes.push(Node { name, ..Node::default() });
                nodes.len() - 1
            });
            match first.take() {
                None => first = Some(index),
                Some(first) if first == index => {}
                Some(first) => {
                    budget.grow(&mut nodes[first].successors, 1)?;
                    nodes[first].successors.push(index);
                    nodes[index].waiting_for += 1;
                }
            }
        }
        if first.is_some() {
            return Err(Error::failed(format_args!("{source}: input contains an odd number of tokens")));
        }
        Ok(Self { nodes, remaining: indexes.into_values().collect() })
    }

    fn print_unblocked(&mut self, context: &mut Context) -> Result<()> {
        let mut ready: VecDeque<_> =
            self.remaining.iter().copied().filter(|&node| self.nodes[node].waiting_for == 0).collect();
        while let Some(node) = ready.pop_front() {
            context.stdout.write_line(self.nodes[node].name)?;
            for successor in std::mem::take(&mut self.nodes[node].successors).into_iter().rev() {
                self.nodes[successor].waiting_for -= 1;
                if self.nodes[successor].waiting_for == 0 {
                    ready.push_back(successor);
                }
            }
        }
        self.remaining.retain(|&node| self.nodes[node].waiting_for > 0);
        Ok(())
    }

    /// Walks against the edges until it meets its own path, removes the edge that closed the loop, and returns the
    /// loop. Every remaining node has a remaining one before it, so there is always a next step.
    fn break_a_loop(&mut self, budget: &Budget) -> Result<Vec<usize>> {
        let mut path = vec![self.remaining[0]];
        for &node in self.remaining.iter().cycle().skip(1) {
            budget.poll()?;
            let latest = path[path.len() - 1];
            let Some(edge) = self.nodes[node].successors.iter().rposition(|&next| next == latest) else { continue };
            if let Some(met) = path.iter().skip(1).position(|&visited| visited == node) {
                self.nodes[node].successors.remove(edge);
                self.nodes[latest].waiting_for -= 1;
                path.drain(..=met);
                break;
            }
            path.push(node);
        }
        path.reverse();
        Ok(path)
    }
}
