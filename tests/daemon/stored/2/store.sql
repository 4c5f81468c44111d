BEGIN TRANSACTION;
CREATE TABLE attachments (input INT REFERENCES inputs ON DELETE CASCADE, name TEXT, data BLOB);
INSERT INTO "attachments" VALUES(3,'note.txt',X'6B657074');
CREATE TABLE calls (at REAL, caller TEXT, command TEXT, arguments TEXT);
INSERT INTO "calls" VALUES(1799181351.9778726,'user','spawn','agent text tier name max_tokens instructions cwd');
INSERT INTO "calls" VALUES(1799181352.2276323,'user','follow','task timeout');
INSERT INTO "calls" VALUES(1799181372.9991283,'user','spawn','agent text tier name cwd');
INSERT INTO "calls" VALUES(1799181384.0269637,'user','send','task text accept_within');
INSERT INTO "calls" VALUES(1799181384.3695469,'user','cancel','task');
INSERT INTO "calls" VALUES(1799181386.1809709,'user','daemon_stop','');
CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, at REAL, kind TEXT, data TEXT);
INSERT INTO "events" VALUES(1,'t-d00d9e',1799181352.0521729,'spawned','{"by": "user", "agent": "codex", "tier": "full"}');
INSERT INTO "events" VALUES(2,'t-d00d9e',1799181352.0523896,'input','{"by": "user", "text": "Please run `echo plover`."}');
INSERT INTO "events" VALUES(3,'t-d00d9e',1799181360.8283551,'model','{"model": "gpt-6.3-astra", "effort": "low"}');
INSERT INTO "events" VALUES(4,'t-d00d9e',1799181364.2044628,'turn','{"turn": 1}');
INSERT INTO "events" VALUES(5,'t-d00d9e',1799181365.4196963,'session','{"id": "01a2e790-d89c-71c2-b539-9ffbc2fd6244"}');
INSERT INTO "events" VALUES(6,'t-d00d9e',1799181368.5207515,'tool','{"name": "exec_command", "text": "echo plover"}');
INSERT INTO "events" VALUES(7,'t-d00d9e',1799181370.4945948,'text','{"text": "Script completed\nWall time 1.7 seconds\nOutput:\n\nProcess exited with code 0\nplover"}');
INSERT INTO "events" VALUES(8,'t-d00d9e',1799181372.157351,'result','{"turn": 1, "status": "completed", "ended": "completed", "model": "gpt-6.3-astra", "effort": "low", "tool_count": 1, "usage": {"input_tokens": 20, "output_tokens": 10, "cached_tokens": 0, "total_tokens": 30, "cost_usd": null, "unpriced_tokens": 30}, "blocked": 0, "background": 0, "cause": null, "unread": [], "uncollected": [], "text": "Script completed\nWall time 1.7 seconds\nOutput:\n\nProcess exited with code 0\nplover", "size": 81, "path": "/lab/dispatch/tasks/t-d00d9e/turn-1.md"}');
INSERT INTO "events" VALUES(9,'t-b6faed',1799181373.0002363,'spawned','{"by": "user", "agent": "codex", "tier": "full"}');
INSERT INTO "events" VALUES(10,'t-b6faed',1799181373.0003011,'input','{"by": "user", "text": "Please run `sh w.sh`."}');
INSERT INTO "events" VALUES(11,'t-b6faed',1799181378.1927788,'model','{"model": "gpt-6.3-astra", "effort": "low"}');
INSERT INTO "events" VALUES(12,'t-b6faed',1799181380.4519494,'turn','{"turn": 1}');
INSERT INTO "events" VALUES(13,'t-b6faed',1799181381.2940066,'session','{"id": "01a2e791-1d1f-7442-807c-dfb277d39a02"}');
INSERT INTO "events" VALUES(14,'t-b6faed',1799181384.1188347,'input','{"by": "user", "text": "Mind the gap.", "attached": ["note.txt"]}');
INSERT INTO "events" VALUES(15,'t-b6faed',1799181384.1790102,'tool','{"name": "exec_command", "text": "sh w.sh"}');
INSERT INTO "events" VALUES(16,'t-b6faed',1799181384.3703265,'cancelled','{"by": "user", "unread": ["Mind the gap."]}');
INSERT INTO "events" VALUES(17,'t-b6faed',1799181385.1261354,'aborted','{"turn": 1}');
CREATE TABLE inputs (id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, wakes INT, start TEXT, text TEXT);
INSERT INTO "inputs" VALUES(3,'t-b6faed',1,'Mind the gap.','Mind the gap.');
CREATE TABLE mail (seq INTEGER PRIMARY KEY, recipient TEXT, task TEXT REFERENCES tasks ON DELETE CASCADE, kind TEXT, news INT);
INSERT INTO "mail" VALUES(8,'user','t-d00d9e','result',1);
INSERT INTO "mail" VALUES(16,'user','t-b6faed','cancelled',0);
CREATE TABLE notifiers (caller TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID;
CREATE TABLE questions (id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, text TEXT, answer TEXT);
CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, approver TEXT, native TEXT, summary TEXT, outcome TEXT
);
CREATE TABLE results (
    task TEXT REFERENCES tasks ON DELETE CASCADE, turn INT, seq INT, given INT, PRIMARY KEY (task, turn)
) WITHOUT ROWID;
INSERT INTO "results" VALUES('t-d00d9e',1,8,0);
CREATE TABLE setups (task TEXT REFERENCES tasks ON DELETE CASCADE PRIMARY KEY, setup TEXT);
INSERT INTO "setups" VALUES('t-d00d9e','{"instructions": "Be brief.", "schema": null, "flags": [], "fork": null}');
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, agent TEXT, owner TEXT, tier TEXT, cwd TEXT, created REAL, updated REAL,
    name TEXT, parent TEXT, state TEXT, working INT, stalled INT, detached INT, sandbox INT,
    timeout REAL, asked_model TEXT, asked_effort TEXT, model TEXT, effort TEXT, session TEXT,
    heard INT, log_home TEXT, mark TEXT, turn INT, turn_started REAL, tool_count INT,
    last_tool TEXT, background INT, error TEXT
, max_tokens INT, usage TEXT DEFAULT '[]', turn_usage TEXT DEFAULT '[]');
INSERT INTO "tasks" VALUES('t-d00d9e','codex','user','full','/lab/work',1799181352.0517023,1799181372.1590629,'finished',NULL,'idle',0,0,0,0,NULL,NULL,NULL,'gpt-6.3-astra','low','01a2e790-d89c-71c2-b539-9ffbc2fd6244',1,'/lab/home/.codex','82074,a41f03da,2027-01-05T20:36:11.416Z rollout-2027-01-05T20-35-59-01a2e790-d89c-71c2-b539-9ffbc2fd6244.jsonl',1,1799181364.2044208,1,'exec_command echo plover',0,NULL,1000000,'[20, 10, 0, 30, null]','[20, 10, 0, 30, null]');
INSERT INTO "tasks" VALUES('t-b6faed','codex','user','full','/lab/work',1799181373.0000913,1799181385.1261857,'cancelled',NULL,'cancelled',0,0,0,0,NULL,NULL,NULL,'gpt-6.3-astra','low','01a2e791-1d1f-7442-807c-dfb277d39a02',1,'/lab/home/.codex','79806,09d8465c,2027-01-05T20:36:25.361Z rollout-2027-01-05T20-36-17-01a2e791-1d1f-7442-807c-dfb277d39a02.jsonl',1,1799181380.4519332,1,'exec_command sh w.sh',0,NULL,NULL,'[0, 0, 0, 0, null]','[0, 0, 0, 0, null]');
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
