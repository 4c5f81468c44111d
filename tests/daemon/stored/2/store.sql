BEGIN TRANSACTION;
CREATE TABLE attachments (input INT REFERENCES inputs ON DELETE CASCADE, name TEXT, data BLOB);
CREATE TABLE calls (at REAL, caller TEXT, command TEXT, arguments TEXT);
INSERT INTO "calls" VALUES(1799179125.9118822,'user','spawn','agent text tier name max_tokens instructions cwd');
INSERT INTO "calls" VALUES(1799179125.9905379,'user','follow','task timeout');
INSERT INTO "calls" VALUES(1799179135.1775479,'user','spawn','agent text tier name cwd');
INSERT INTO "calls" VALUES(1799179139.8153527,'user','send','task text accept_within');
INSERT INTO "calls" VALUES(1799179139.893374,'user','cancel','task');
INSERT INTO "calls" VALUES(1799179140.7655847,'user','daemon_stop','');
CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, at REAL, kind TEXT, data TEXT);
INSERT INTO "events" VALUES(1,'t-97298e',1799179125.9149339,'spawned','{"by": "user", "agent": "codex", "tier": "full"}');
INSERT INTO "events" VALUES(2,'t-97298e',1799179125.9150832,'input','{"by": "user", "text": "Please run `echo plover`."}');
INSERT INTO "events" VALUES(3,'t-97298e',1799179130.5802581,'model','{"model": "gpt-5.5", "effort": "medium"}');
INSERT INTO "events" VALUES(4,'t-97298e',1799179132.2352865,'turn','{"turn": 1}');
INSERT INTO "events" VALUES(5,'t-97298e',1799179132.5287793,'session','{"id": "01a2e76e-d44a-74e1-8911-385c1f230a06"}');
INSERT INTO "events" VALUES(6,'t-97298e',1799179133.5178852,'tool','{"name": "exec_command", "text": "echo plover"}');
INSERT INTO "events" VALUES(7,'t-97298e',1799179134.2269225,'text','{"text": "Chunk ID: 485eda\nWall time: 0.0000 seconds\nProcess exited with code 0\nOriginal token count: 2\nOutput:\nplover"}');
INSERT INTO "events" VALUES(8,'t-97298e',1799179134.6078055,'result','{"turn": 1, "status": "completed", "ended": "completed", "model": "gpt-5.5", "effort": "medium", "tool_count": 1, "usage": {"input_tokens": 0, "output_tokens": 0, "cached_tokens": 0, "total_tokens": 0, "cost_usd": null, "unpriced_tokens": 0}, "blocked": 0, "background": 0, "cause": null, "unread": [], "uncollected": [], "text": "Chunk ID: 485eda\nWall time: 0.0000 seconds\nProcess exited with code 0\nOriginal token count: 2\nOutput:\nplover", "size": 108, "path": "/lab/dispatch/tasks/t-97298e/turn-1.md"}');
INSERT INTO "events" VALUES(9,'t-1b6cfd',1799179135.1788116,'spawned','{"by": "user", "agent": "codex", "tier": "full"}');
INSERT INTO "events" VALUES(10,'t-1b6cfd',1799179135.1789005,'input','{"by": "user", "text": "Please run `sh w.sh`."}');
INSERT INTO "events" VALUES(11,'t-1b6cfd',1799179137.1601226,'model','{"model": "gpt-5.5", "effort": "medium"}');
INSERT INTO "events" VALUES(12,'t-1b6cfd',1799179138.3949618,'turn','{"turn": 1}');
INSERT INTO "events" VALUES(13,'t-1b6cfd',1799179138.7869706,'session','{"id": "01a2e76e-ee2c-7fb0-95d5-5b8154658c9f"}');
INSERT INTO "events" VALUES(14,'t-1b6cfd',1799179139.8286622,'input','{"by": "user", "text": "Mind the gap."}');
INSERT INTO "events" VALUES(15,'t-1b6cfd',1799179139.894273,'cancelled','{"by": "user", "unread": ["Please run `sh w.sh`.", "Mind the gap."]}');
INSERT INTO "events" VALUES(16,'t-1b6cfd',1799179139.9242146,'tool','{"name": "exec_command", "text": "sh w.sh"}');
INSERT INTO "events" VALUES(17,'t-1b6cfd',1799179140.347944,'aborted','{"turn": 1}');
CREATE TABLE inputs (id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, wakes INT, start TEXT, text TEXT);
INSERT INTO "inputs" VALUES(3,'t-1b6cfd',1,'Mind the gap.','Mind the gap.');
CREATE TABLE mail (seq INTEGER PRIMARY KEY, recipient TEXT, task TEXT REFERENCES tasks ON DELETE CASCADE, kind TEXT, news INT);
INSERT INTO "mail" VALUES(8,'user','t-97298e','result',1);
INSERT INTO "mail" VALUES(15,'user','t-1b6cfd','cancelled',0);
CREATE TABLE notifiers (caller TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID;
CREATE TABLE questions (id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, text TEXT, answer TEXT);
CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, approver TEXT, native TEXT, summary TEXT, outcome TEXT
);
CREATE TABLE results (
    task TEXT REFERENCES tasks ON DELETE CASCADE, turn INT, seq INT, given INT, PRIMARY KEY (task, turn)
) WITHOUT ROWID;
INSERT INTO "results" VALUES('t-97298e',1,8,0);
CREATE TABLE setups (task TEXT REFERENCES tasks ON DELETE CASCADE PRIMARY KEY, setup TEXT);
INSERT INTO "setups" VALUES('t-97298e','{"instructions": "Be brief.", "schema": null, "flags": [], "fork": null}');
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, agent TEXT, owner TEXT, tier TEXT, cwd TEXT, created REAL, updated REAL,
    name TEXT, parent TEXT, state TEXT, working INT, stalled INT, detached INT, sandbox INT,
    timeout REAL, asked_model TEXT, asked_effort TEXT, model TEXT, effort TEXT, session TEXT,
    heard INT, log_home TEXT, mark TEXT, turn INT, turn_started REAL, tool_count INT,
    last_tool TEXT, background INT, error TEXT
, max_tokens INT, usage TEXT DEFAULT '[]', turn_usage TEXT DEFAULT '[]');
INSERT INTO "tasks" VALUES('t-97298e','codex','user','full','/lab/work',1799179125.9146495,1799179134.6089723,'finished',NULL,'idle',0,0,0,0,NULL,NULL,NULL,'gpt-5.5','medium','01a2e76e-d44a-74e1-8911-385c1f230a06',1,'/lab/home/.codex','46006,d5b3713c,2027-01-05T19:58:54.411Z rollout-2027-01-05T19-58-50-01a2e76e-d44a-74e1-8911-385c1f230a06.jsonl',1,1799179132.2352603,1,'exec_command echo plover',0,NULL,1000000,'[0, 0, 0, 0, null]','[0, 0, 0, 0, null]');
INSERT INTO "tasks" VALUES('t-1b6cfd','codex','user','full','/lab/work',1799179135.1786525,1799179140.3480294,'cancelled',NULL,'cancelled',0,0,0,0,NULL,NULL,NULL,'gpt-5.5','medium','01a2e76e-ee2c-7fb0-95d5-5b8154658c9f',1,'/lab/home/.codex','43701,c349de84,2027-01-05T19:59:00.204Z rollout-2027-01-05T19-58-56-01a2e76e-ee2c-7fb0-95d5-5b8154658c9f.jsonl',1,1799179138.3949463,1,'exec_command sh w.sh',0,NULL,NULL,'[0, 0, 0, 0, null]','[0, 0, 0, 0, null]');
CREATE UNIQUE INDEX tasks_by_name ON tasks (owner, name) WHERE name IS NOT NULL;
CREATE INDEX tasks_by_owner ON tasks (owner, updated);
CREATE INDEX tasks_by_time ON tasks (updated);
CREATE INDEX tasks_by_parent ON tasks (parent) WHERE parent IS NOT NULL;
CREATE INDEX tasks_working ON tasks (working) WHERE working;
CREATE INDEX events_by_task ON events (task);
CREATE INDEX mail_by_recipient ON mail (recipient);
CREATE INDEX mail_by_task ON mail (task);
CREATE INDEX inputs_by_task ON inputs (task);
CREATE INDEX questions_by_task ON questions (task);
CREATE INDEX questions_open ON questions (id) WHERE answer IS NULL;
CREATE INDEX requests_by_task ON requests (task);
CREATE INDEX calls_by_time ON calls (at);
CREATE INDEX attachments_by_input ON attachments (input);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',17);
INSERT INTO "sqlite_sequence" VALUES('inputs',3);
COMMIT;
PRAGMA user_version = 2;
