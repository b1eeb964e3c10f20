-- Run on every start. A `name` is a digest, and the first blob that holds a user's text is padded.
CREATE TABLE IF NOT EXISTS sessions (
    id INTEGER PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    revision BLOB NOT NULL,
    conversation BLOB NOT NULL,
    expires REAL NOT NULL,
    UNIQUE (owner, name)
);
CREATE INDEX IF NOT EXISTS sessions_by_expiry ON sessions (expires);

CREATE TABLE IF NOT EXISTS turns (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    exchange BLOB NOT NULL,
    idempotency_key TEXT,
    receipt BLOB,
    PRIMARY KEY (session, turn)
);
CREATE INDEX IF NOT EXISTS turns_by_key ON turns (session, idempotency_key) WHERE idempotency_key IS NOT NULL;

CREATE TABLE IF NOT EXISTS bookings (
    owner TEXT NOT NULL,
    reference TEXT NOT NULL,
    booking BLOB NOT NULL,
    expires REAL NOT NULL,
    visitor TEXT NOT NULL,
    position TEXT NOT NULL,
    unsettled_since REAL,
    due REAL,  -- when it is next to be sent, if it is unsettled
    upcoming_until REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (owner, reference)
);
CREATE INDEX IF NOT EXISTS bookings_by_expiry ON bookings (expires);
CREATE INDEX IF NOT EXISTS bookings_of_owner ON bookings (owner, position);
CREATE INDEX IF NOT EXISTS bookings_of_visitor ON bookings (owner, visitor, position);
CREATE INDEX IF NOT EXISTS upcoming ON bookings (owner, visitor, upcoming_until) WHERE visitor != '';
CREATE INDEX IF NOT EXISTS outbox ON bookings (due, unsettled_since) WHERE due IS NOT NULL;

-- The bookings that name each session.
CREATE TABLE IF NOT EXISTS links (
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    reference TEXT NOT NULL,
    expires REAL NOT NULL,
    PRIMARY KEY (owner, name, reference)
);
CREATE INDEX IF NOT EXISTS links_by_expiry ON links (expires);

CREATE TABLE IF NOT EXISTS diary (
    domain TEXT NOT NULL,
    date TEXT NOT NULL,
    venue TEXT NOT NULL,
    expires REAL NOT NULL,
    occupancy BLOB NOT NULL,
    PRIMARY KEY (domain, date, venue)
);
CREATE INDEX IF NOT EXISTS diary_by_expiry ON diary (expires);

-- Has a row until the bookings of older releases are in the diary.
CREATE TABLE IF NOT EXISTS uncounted (id INTEGER PRIMARY KEY);

CREATE TABLE IF NOT EXISTS guesses (
    owner TEXT NOT NULL,
    visitor TEXT NOT NULL,
    count INTEGER NOT NULL,
    expires REAL NOT NULL,
    PRIMARY KEY (owner, visitor)
);

-- The sessions that have incidents. A row may outlast its session.
CREATE TABLE IF NOT EXISTS reviews (
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    expires REAL NOT NULL,
    PRIMARY KEY (owner, name)
);
CREATE INDEX IF NOT EXISTS reviews_by_expiry ON reviews (expires);

CREATE TABLE IF NOT EXISTS incidents (
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    id TEXT NOT NULL,
    time REAL NOT NULL,
    incident BLOB NOT NULL,
    PRIMARY KEY (owner, name, id),
    FOREIGN KEY (owner, name) REFERENCES reviews ON DELETE CASCADE
);
CREATE INDEX IF NOT EXISTS incidents_by_time ON incidents (owner, time);

CREATE TABLE IF NOT EXISTS secret (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    secret BLOB NOT NULL
);

CREATE TABLE IF NOT EXISTS notifications (
    id TEXT PRIMARY KEY,
    due REAL NOT NULL,
    expires REAL NOT NULL,
    notification BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS notifications_by_due ON notifications (due);

CREATE TABLE IF NOT EXISTS tallies (
    name TEXT PRIMARY KEY,
    count INTEGER NOT NULL,
    expires REAL NOT NULL
);
