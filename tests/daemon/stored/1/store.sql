BEGIN TRANSACTION;
CREATE TABLE calls (at REAL, caller TEXT, command TEXT, arguments TEXT);
INSERT INTO "calls" VALUES(1.79907383870307350159e+09,'user','spawn','agent text tier cwd name');
INSERT INTO "calls" VALUES(1.79907383874284481999e+09,'user','follow','task timeout');
INSERT INTO "calls" VALUES(1.79907384049945116041e+09,'user','spawn','agent text tier cwd name');
INSERT INTO "calls" VALUES(1.79907384129859566684e+09,'user','send','task text accept_within');
INSERT INTO "calls" VALUES(1.79907384132643103592e+09,'user','cancel','task');
INSERT INTO "calls" VALUES(1.79907384157099461551e+09,'user','follow','task timeout');
INSERT INTO "calls" VALUES(1799073841.57476,'user','daemon_stop','');
CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, at REAL, kind TEXT, data TEXT);
INSERT INTO "events" VALUES(1,'t-4b3cbf',1.79907383870413947104e+09,'spawned','{"by": "user", "agent": "codex", "tier": "full"}');
INSERT INTO "events" VALUES(2,'t-4b3cbf',1.79907383870424675935e+09,'input','{"by": "user", "text": "Please run `echo plover`."}');
INSERT INTO "events" VALUES(3,'t-4b3cbf',1.79907383953495192529e+09,'model','{"model": "gpt-5.5", "effort": "medium"}');
INSERT INTO "events" VALUES(4,'t-4b3cbf',1.79907383982878184315e+09,'turn','{"turn": 1}');
INSERT INTO "events" VALUES(5,'t-4b3cbf',1.79907383987879228599e+09,'session','{"id": "01a2e128-395a-76a2-8094-1cf042f821a2"}');
INSERT INTO "events" VALUES(6,'t-4b3cbf',1.7990738400933430195e+09,'tool','{"name": "exec_command", "text": "echo plover"}');
INSERT INTO "events" VALUES(7,'t-4b3cbf',1.79907384017735409741e+09,'text','{"text": "Chunk ID: 3e23db\nWall time: 0.0000 seconds\nProcess exited with code 0\nOriginal token count: 2\nOutput:\nplover"}');
INSERT INTO "events" VALUES(8,'t-4b3cbf',1.79907384022540116309e+09,'result','{"turn": 1, "status": "completed", "model": "gpt-5.5", "effort": "medium", "tool_count": 1, "blocked": 0, "background": 0, "cause": null, "unread": [], "uncollected": [], "text": "Chunk ID: 3e23db\nWall time: 0.0000 seconds\nProcess exited with code 0\nOriginal token count: 2\nOutput:\nplover", "size": 108, "path": "/lab/dispatch/tasks/t-4b3cbf/turn-1.md"}');
INSERT INTO "events" VALUES(9,'t-0f2bd6',1.79907384049986362453e+09,'spawned','{"by": "user", "agent": "codex", "tier": "full"}');
INSERT INTO "events" VALUES(10,'t-0f2bd6',1.79907384049991250036e+09,'input','{"by": "user", "text": "Please run `sh w.sh`."}');
INSERT INTO "events" VALUES(11,'t-0f2bd6',1.79907384097194147105e+09,'model','{"model": "gpt-5.5", "effort": "medium"}');
INSERT INTO "events" VALUES(12,'t-0f2bd6',1.79907384112289071083e+09,'turn','{"turn": 1}');
INSERT INTO "events" VALUES(13,'t-0f2bd6',1.79907384115311431886e+09,'session','{"id": "01a2e128-3eae-78a1-8947-403f3c4e0a54"}');
INSERT INTO "events" VALUES(14,'t-0f2bd6',1.79907384129904747002e+09,'input','{"by": "user", "text": "Mind the gap."}');
INSERT INTO "events" VALUES(15,'t-0f2bd6',1.79907384132678937905e+09,'cancelled','{"by": "user", "unread": ["Please run `sh w.sh`.", "Mind the gap."]}');
INSERT INTO "events" VALUES(16,'t-0f2bd6',1.79907384135766601563e+09,'tool','{"name": "exec_command", "text": "sh w.sh"}');
INSERT INTO "events" VALUES(17,'t-0f2bd6',1.79907384135824203489e+09,'aborted','{"turn": 1}');
CREATE TABLE inputs (id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, wakes INT, start TEXT, text TEXT);
INSERT INTO "inputs" VALUES(3,'t-0f2bd6',1,'Mind the gap.','Mind the gap.');
CREATE TABLE mail (seq INTEGER PRIMARY KEY, recipient TEXT, task TEXT REFERENCES tasks ON DELETE CASCADE, kind TEXT, news INT);
INSERT INTO "mail" VALUES(8,'user','t-4b3cbf','result',1);
INSERT INTO "mail" VALUES(15,'user','t-0f2bd6','cancelled',0);
CREATE TABLE notifiers (caller TEXT PRIMARY KEY, state TEXT) WITHOUT ROWID;
CREATE TABLE questions (id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, text TEXT, answer TEXT);
CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE, approver TEXT, native TEXT, summary TEXT, outcome TEXT
);
CREATE TABLE results (
    task TEXT REFERENCES tasks ON DELETE CASCADE, turn INT, seq INT, given INT, PRIMARY KEY (task, turn)
) WITHOUT ROWID;
INSERT INTO "results" VALUES('t-4b3cbf',1,8,0);
CREATE TABLE tasks (
    id TEXT PRIMARY KEY, agent TEXT, owner TEXT, tier TEXT, cwd TEXT, created REAL, updated REAL,
    name TEXT, parent TEXT, state TEXT, working INT, stalled INT, detached INT, sandbox INT,
    timeout REAL, asked_model TEXT, asked_effort TEXT, model TEXT, effort TEXT, session TEXT,
    heard INT, log_home TEXT, mark TEXT, turn INT, turn_started REAL, tool_count INT,
    last_tool TEXT, background INT, error TEXT
);
INSERT INTO "tasks" VALUES('t-4b3cbf','codex','user','full','/lab/work',1.79907383870402073858e+09,1.79907384022595953944e+09,'finished',NULL,'idle',0,0,0,0,NULL,NULL,NULL,'gpt-5.5','medium','01a2e128-395a-76a2-8094-1cf042f821a2',1,'/lab/home/.codex','45992 rollout-2027-01-04T14-43-59-01a2e128-395a-76a2-8094-1cf042f821a2.jsonl',1,1.7990738398287751675e+09,1,'exec_command echo plover',0,NULL);
INSERT INTO "tasks" VALUES('t-0f2bd6','codex','user','full','/lab/work',1.79907384049981284137e+09,1.79907384135826921463e+09,'cancelled',NULL,'cancelled',0,0,0,0,NULL,NULL,NULL,'gpt-5.5','medium','01a2e128-3eae-78a1-8947-403f3c4e0a54',1,'/lab/home/.codex','43064 rollout-2027-01-04T14-44-00-01a2e128-3eae-78a1-8947-403f3c4e0a54.jsonl',1,1.79907384112288236616e+09,1,'exec_command sh w.sh',0,NULL);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',17);
INSERT INTO "sqlite_sequence" VALUES('inputs',3);
COMMIT;
PRAGMA user_version = 1;
