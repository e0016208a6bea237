//! Which members the names on the command line pick.

use bstr::ByteSlice;
use tenantbox_command::{Budget, Process, Result};

use super::header::Member;
use super::names::{Name, Names, Pattern, Scope};
use super::read::Archive;
use super::{Tar, shown};

pub struct Selection<'a> {
    names: &'a Names,
    patterns: Vec<Pattern>,
    is_found: Vec<bool>,
}

impl<'a> Selection<'a> {
    pub fn new(names: &'a Names) -> Self {
        Self {
            names,
            patterns: names.given.iter().map(Name::pattern).collect(),
            is_found: vec![false; names.given.len()],
        }
    }

    /// The scope of the name that picks the member, if one does.
    pub fn pick(&mut self, member: &Member, budget: &Budget) -> Result<Option<&'a Scope>> {
        let mut scope = self.patterns.is_empty().then_some(&self.names.scope);
        for (index, pattern) in self.patterns.iter().enumerate() {
            if pattern.matches(&member.name, budget)? {
                self.is_found[index] = true;
                scope.get_or_insert(&self.names.given[index].scope);
            }
        }
        let is_excluded = scope.is_some() && self.names.excludes(&member.name, &self.names.scope, budget)?;
        Ok(scope.filter(|_| !is_excluded))
    }
}

impl Tar<'_, '_> {
    /// `each` also gets this process, moved to the directory that the member belongs in.
    pub(super) fn for_each_selected(
        &mut self,
        mut each: impl FnMut(&mut Self, &Member, &mut Archive, &Process) -> Result<()>,
    ) -> Result<()> {
        let mut selection = Selection::new(&self.options.names);
        let mut place = (&b""[..], self.context.process.clone());
        self.read_archive(|tar, archive| {
            while let Some(member) = tar.next_member(archive)? {
                let Some(scope) = selection.pick(&member, tar.context.budget)? else { continue };
                if *place.0 != *scope.directory {
                    place = (&scope.directory, tar.process_in(&scope.directory)?);
                }
                each(tar, &member, archive, &place.1)?;
            }
            Ok(())
        })?;
        self.report_missing(&selection);
        Ok(())
    }

    pub(super) fn report_missing(&mut self, selection: &Selection) {
        for (name, _) in selection.names.given.iter().zip(&selection.is_found).filter(|(_, is_found)| !**is_found) {
            if name.scope.has_wildcards.is_none() && name.text.find_byteset("*?[").is_some() {
                self.warn_once("Pattern matching characters used in file names".into());
                self.warn_once(
                    "Use --wildcards to enable pattern matching, or --no-wildcards to suppress this warning".into(),
                );
            }
            self.fail(format_args!("{}: Not found in archive", shown(&name.text)));
        }
    }
}
