-- Made with a volume's first snapshot. docs/volume.md explains them.

CREATE TABLE snapshot (
  number     INTEGER PRIMARY KEY,
  id         TEXT NOT NULL UNIQUE,
  label      TEXT,
  created_at INTEGER NOT NULL,
  version    INTEGER NOT NULL,
  caught_up  INTEGER NOT NULL
);

CREATE TABLE inode_snapshot (
  version INTEGER, id INTEGER,
  kind, mode, links, protected, size, parent, accessed, modified, changed, created, inline,
  PRIMARY KEY (id, version)
) WITHOUT ROWID;

CREATE TABLE entry_snapshot (
  version INTEGER, parent INTEGER, name BLOB, inode, kind,
  PRIMARY KEY (parent, name, version)
) WITHOUT ROWID;

CREATE TABLE extent_snapshot (
  version INTEGER, inode INTEGER, slot INTEGER, chunk, length,
  PRIMARY KEY (inode, slot, version)
) WITHOUT ROWID;
