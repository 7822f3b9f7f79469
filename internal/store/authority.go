package store

// authoritySchema is the part of schema version 2 that holds authority: the
// policy in force, and each mandate's count and clock. Mandates that the policy
// file grants have no terms here.
const authoritySchema = `
	CREATE TABLE accepted_policy (
		one    INTEGER PRIMARY KEY CHECK (one = 1),
		policy TEXT    NOT NULL
	) STRICT;
	CREATE TABLE mandate (
		id    TEXT    PRIMARY KEY,
		terms TEXT,
		used  INTEGER NOT NULL,
		ended TEXT    NOT NULL,
		clock TEXT    NOT NULL
	) STRICT, WITHOUT ROWID;`

// identitySchema is schema version 4: what tells a store from another, and from an older copy of itself.
const identitySchema = `
	CREATE TABLE identity (
		one      INTEGER PRIMARY KEY CHECK (one = 1),
		name     TEXT    NOT NULL,
		changes  INTEGER NOT NULL DEFAULT 0,
		succeeds TEXT    NOT NULL DEFAULT '',
		lost     INTEGER NOT NULL DEFAULT 0
	) STRICT;
	INSERT INTO identity (one, name) VALUES (1, lower(hex(randomblob(8))));`
