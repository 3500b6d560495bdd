PRAGMA user_version = 0;
BEGIN TRANSACTION;
CREATE TABLE replies (key TEXT PRIMARY KEY, stored_at REAL NOT NULL, body TEXT NOT NULL);
INSERT INTO "replies" VALUES('0b9adb0ddd15481ebccc0dca7888e45e3c6829ef7b56d5b5fb226f3c3a52e365-0',1.74100321808840203282e+09,'{"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "loopback", "choices": [{"index": 0, "message": {"role": "assistant", "content": "approve, as cached"}, "finish_reason": "stop"}], "usage": {"prompt_tokens": 100, "completion_tokens": 3, "total_tokens": 103}}');
COMMIT;
