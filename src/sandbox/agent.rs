//! The `agent` option, as the files that scripts read at `/agent`.

use std::collections::HashSet;

use crate::error::{Error, Result};
use crate::input::Input;
use crate::seed::{self, Seed};

const SKILLS: &[u8] = b"/agent/skills";

pub fn read_files(agent: Input) -> Result<Seed> {
    let [soul, agents_md, skills] = agent.fields(["soul", "agentsMd", "skills"])?;
    let mut files = Seed::new();
    for (path, text) in [("/agent/SOUL.md", soul), ("/agent/AGENTS.md", agents_md)] {
        files.extend(text.optional(Input::text)?.map(|text| (path.into(), text.into())));
    }
    let mut folders = HashSet::new();
    for skill in skills.list()? {
        let [name, skill_files] = skill.fields(["name", "files"])?;
        let invalid = Error::invalid(format_args!("{} must be a folder's name that no other skill has.", name.name()));
        let name = name.text()?;
        let folder = seed::path_in(SKILLS, &name).filter(|_| !name.contains('/'));
        let folder = folder.filter(|folder| folders.insert(folder.clone())).ok_or(invalid)?;
        files.extend(seed::read(skill_files, &folder)?);
    }
    Ok(files)
}
