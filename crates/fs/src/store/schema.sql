-- Format 1. docs/volume.md explains it.

CREATE TABLE version (
  number        INTEGER PRIMARY KEY,
  saved_at      INTEGER NOT NULL,
  used_bytes    INTEGER NOT NULL,
  inodes        INTEGER NOT NULL,
  next_inode    INTEGER NOT NULL,
  retired_bytes INTEGER NOT NULL,
  journal       BLOB
);

CREATE TABLE inode (
  id        INTEGER PRIMARY KEY,
  kind      INTEGER NOT NULL,
  mode      INTEGER NOT NULL,
  links     INTEGER NOT NULL,
  protected INTEGER NOT NULL,
  size      INTEGER NOT NULL,
  parent    INTEGER,
  accessed  INTEGER NOT NULL,
  modified  INTEGER NOT NULL,
  changed   INTEGER NOT NULL,
  created   INTEGER NOT NULL,
  inline    BLOB
);
CREATE INDEX inode_orphan ON inode (id) WHERE links = 0;

CREATE TABLE entry (
  parent INTEGER NOT NULL,
  name   BLOB NOT NULL,
  inode  INTEGER NOT NULL,
  kind   INTEGER NOT NULL,
  PRIMARY KEY (parent, name)
) WITHOUT ROWID;

CREATE TABLE extent (
  inode  INTEGER NOT NULL,
  slot   INTEGER NOT NULL,
  chunk  INTEGER NOT NULL,
  length INTEGER NOT NULL,
  PRIMARY KEY (inode, slot)
) WITHOUT ROWID;

CREATE TABLE chunk (
  id    INTEGER PRIMARY KEY,
  hash  BLOB NOT NULL UNIQUE,
  refs  INTEGER NOT NULL
);

-- Apart from chunk, so that a change of refs does not rewrite the bytes.
CREATE TABLE chunk_data (
  id    INTEGER PRIMARY KEY,
  bytes BLOB NOT NULL
);

-- Each row as it was before the version changed it. One that did not exist has NULL beyond its key.
CREATE TABLE inode_history (
  version, id, kind, mode, links, protected, size, parent, accessed, modified, changed, created, inline,
  PRIMARY KEY (version, id)
) WITHOUT ROWID;
CREATE TABLE entry_history (version, parent, name, inode, kind, PRIMARY KEY (version, parent, name)) WITHOUT ROWID;
CREATE TABLE extent_history (version, inode, slot, chunk, length, PRIMARY KEY (version, inode, slot)) WITHOUT ROWID;
