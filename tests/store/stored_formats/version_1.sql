-- A store of version 1 with made-up data, without its functions. Never edit it: add a migration.

CREATE SCHEMA evalcore;
CREATE TABLE evalcore.runs (
    id text NOT NULL,
    org_id text,
    kind text NOT NULL,
    label text,
    suite text,
    author text,
    agent text,
    agent_version text,
    concurrency integer DEFAULT 4 NOT NULL,
    repeat integer DEFAULT 1 NOT NULL,
    timeout double precision DEFAULT 60 NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    note text,
    cancel_asked boolean DEFAULT false NOT NULL,
    worker text,
    heartbeat_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT runs_kind_check CHECK ((kind = ANY (ARRAY['suite'::text, 'rerun'::text, 'adopted'::text]))),
    CONSTRAINT runs_state_check CHECK ((state = ANY (ARRAY['running'::text, 'done'::text, 'cancelled'::text, 'stopped'::text])))
);
CREATE TABLE evalcore.case_details (
    case_id text NOT NULL,
    "position" bigint NOT NULL,
    org_id text,
    person_id text,
    conversation_id text,
    source_log_id text,
    feedback_id text,
    history_state text DEFAULT 'whole'::text NOT NULL,
    production jsonb,
    checks jsonb DEFAULT '{}'::jsonb NOT NULL,
    mirrored text
);
CREATE TABLE evalcore.results (
    id uuid NOT NULL,
    run_id text NOT NULL,
    item text NOT NULL,
    repeat integer NOT NULL,
    status text NOT NULL,
    reply text,
    error text,
    latency_ms integer,
    agent_latency_ms integer,
    tokens integer,
    intent text,
    model text,
    system_prompt text,
    retrieved jsonb,
    call_log_id text,
    agent_version text,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT results_status_check CHECK ((status = ANY (ARRAY['ok'::text, 'error'::text, 'timeout'::text])))
);
CREATE TABLE evalcore.approvals (
    case_id text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    result_id uuid NOT NULL,
    author text
);
ALTER TABLE evalcore.case_details ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME evalcore.case_details_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE evalcore.diagnoses (
    feedback_id text NOT NULL,
    org_id text,
    person_id text,
    person_name text,
    conversation_id text,
    diagnosis text NOT NULL,
    model text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE evalcore.embeddings (
    key text NOT NULL,
    org_id text DEFAULT ''::text NOT NULL,
    vector bytea NOT NULL
);
CREATE TABLE evalcore.fixes (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    org_id text,
    intent text NOT NULL,
    fixed_on date NOT NULL,
    note text NOT NULL,
    author text
);
CREATE TABLE evalcore.installation (
    only_row boolean DEFAULT true NOT NULL,
    version integer DEFAULT 0 NOT NULL,
    revision text,
    mapping jsonb DEFAULT '{}'::jsonb NOT NULL,
    shape jsonb,
    indexes jsonb,
    CONSTRAINT installation_only_row_check CHECK (only_row)
);
CREATE TABLE evalcore.replay_logs (
    log_id text NOT NULL
);
CREATE TABLE evalcore.run_items (
    run_id text NOT NULL,
    item text NOT NULL,
    "position" integer NOT NULL,
    is_case boolean NOT NULL,
    name text NOT NULL,
    org_id text,
    conversation_id text,
    source_log_id text,
    input jsonb NOT NULL,
    history_state text NOT NULL,
    production jsonb
);
CREATE TABLE evalcore.suite_cases (
    case_id text NOT NULL,
    suite text NOT NULL
);
CREATE TABLE evalcore.verdicts (
    run_id text NOT NULL,
    item text NOT NULL,
    against text NOT NULL,
    reviewer text NOT NULL,
    blind boolean NOT NULL,
    verdict text NOT NULL,
    note text DEFAULT ''::text NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT verdicts_verdict_check CHECK ((verdict = ANY (ARRAY['better'::text, 'same'::text, 'worse'::text, 'both_bad'::text])))
);
CREATE TABLE public.ai_call_logs (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    message_id uuid,
    user_message text,
    response_text text,
    agent text,
    intent text,
    latency_ms integer,
    org_id uuid,
    conversation_id text,
    person_id uuid,
    person_name text,
    department text,
    model text,
    total_tokens integer,
    system_prompt text,
    retrieved jsonb
);
CREATE TABLE public.ai_feedback (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    message_id uuid,
    rating text NOT NULL,
    comment text,
    auto_analysis text,
    org_id uuid
);
CREATE TABLE public.ai_test_cases (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    person_name text NOT NULL,
    department text,
    conversation_history jsonb DEFAULT '[]'::jsonb NOT NULL,
    inbound_text text NOT NULL,
    source_log_id uuid,
    last_run_at timestamp with time zone,
    last_run_response text,
    last_run_latency_ms integer,
    last_run_tokens integer,
    last_run_call_log_id uuid,
    org_id uuid,
    person_id uuid
);
CREATE TABLE public.messages (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    conversation_id uuid NOT NULL,
    from_self boolean NOT NULL,
    text text,
    org_id uuid
);
INSERT INTO evalcore.approvals VALUES ('baa2e062-c9ce-471d-990a-dfb28344ca1b', '2027-01-04 13:07:03.991236+00', 'd49598aa-ca90-4f6d-8bf0-e5d7df3ea512', 'Ann');
INSERT INTO evalcore.case_details OVERRIDING SYSTEM VALUE VALUES ('baa2e062-c9ce-471d-990a-dfb28344ca1b', 1, '00000000-0000-4000-8000-00000000000a', 'e6f336d6-73ac-45fd-9ee4-30acec20cc36', '72df2be8-2061-4948-8e03-0bad8377a106', '0852d31b-0593-4774-9f73-3dc0b6387027', '7fc6ee47-d4a2-4509-ade5-e8294f0c81e6', 'whole', '{"reply": "No, zebra.", "intent": "leave", "comment": "Bad, says zebra", "question": "Leave for zebra?", "retrieved": [{"title": "File of zebra"}], "created_at": "2027-01-04T14:07:03.184281+01:00", "person_name": "Mx Zebra", "system_prompt": "Help zebra"}', '{"must_contain": ["zebra"], "expected_intent": null, "must_not_contain": [], "expected_document": null}', '75531628b0dac9f2acaa609fd8bd982a');
INSERT INTO evalcore.diagnoses VALUES ('7fc6ee47-d4a2-4509-ade5-e8294f0c81e6', '00000000-0000-4000-8000-00000000000a', 'e6f336d6-73ac-45fd-9ee4-30acec20cc36', 'Mx Zebra', '72df2be8-2061-4948-8e03-0bad8377a106', 'The file is outdated.', 'judge', '2027-01-04 13:07:06.53952+00');
INSERT INTO evalcore.embeddings VALUES ('929675be4ca833f25f44c245a21cadcb94897d5e8aa9243fdbfb7cb598d22185', '00000000-0000-4000-8000-00000000000a', '\x80b65bb692b476b97f28cf9edfaf62b5');
INSERT INTO evalcore.fixes VALUES ('5b5daefc-45f4-46d3-a3ad-93d8153b7bbe', '00000000-0000-4000-8000-00000000000a', 'leave', '2027-01-04', 'A better document', 'Ann');
INSERT INTO evalcore.installation VALUES (true, 1, 'first', '{}', '{"calls": {"table": "public.ai_call_logs", "columns": {"id": {"name": "id", "type": "uuid", "family": "uuid", "filled": true, "collation": null}, "agent": {"name": "agent", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "model": {"name": "model", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "intent": {"name": "intent", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "org_id": {"name": "org_id", "type": "uuid", "family": "uuid", "filled": false, "collation": null}, "person_id": {"name": "person_id", "type": "uuid", "family": "uuid", "filled": false, "collation": null}, "retrieved": {"name": "retrieved", "type": "jsonb", "family": "text", "filled": false, "collation": null}, "created_at": {"name": "created_at", "type": "timestamp with time zone", "family": "text", "filled": false, "collation": null}, "department": {"name": "department", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "latency_ms": {"name": "latency_ms", "type": "integer", "family": "bigint", "filled": false, "collation": null}, "message_id": {"name": "message_id", "type": "uuid", "family": "uuid", "filled": false, "collation": null}, "person_name": {"name": "person_name", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "total_tokens": {"name": "total_tokens", "type": "integer", "family": "bigint", "filled": false, "collation": null}, "user_message": {"name": "user_message", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "response_text": {"name": "response_text", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "system_prompt": {"name": "system_prompt", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "conversation_id": {"name": "conversation_id", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}}}, "cases": {"table": "public.ai_test_cases", "columns": {"id": {"name": "id", "type": "uuid", "family": "uuid", "filled": true, "collation": null}, "name": {"name": "name", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "org_id": {"name": "org_id", "type": "uuid", "family": "uuid", "filled": false, "collation": null}, "person_id": {"name": "person_id", "type": "uuid", "family": "uuid", "filled": false, "collation": null}, "department": {"name": "department", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "last_run_at": {"name": "last_run_at", "type": "timestamp with time zone", "family": "text", "filled": false, "collation": null}, "person_name": {"name": "person_name", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "inbound_text": {"name": "inbound_text", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "source_log_id": {"name": "source_log_id", "type": "uuid", "family": "uuid", "filled": false, "collation": null}, "last_run_tokens": {"name": "last_run_tokens", "type": "integer", "family": "bigint", "filled": false, "collation": null}, "last_run_response": {"name": "last_run_response", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "last_run_latency_ms": {"name": "last_run_latency_ms", "type": "integer", "family": "bigint", "filled": false, "collation": null}, "conversation_history": {"name": "conversation_history", "type": "jsonb", "family": "text", "filled": false, "collation": null}, "last_run_call_log_id": {"name": "last_run_call_log_id", "type": "uuid", "family": "uuid", "filled": false, "collation": null}}}, "feedback": {"table": "public.ai_feedback", "columns": {"id": {"name": "id", "type": "uuid", "family": "uuid", "filled": true, "collation": null}, "org_id": {"name": "org_id", "type": "uuid", "family": "uuid", "filled": false, "collation": null}, "rating": {"name": "rating", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "comment": {"name": "comment", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "created_at": {"name": "created_at", "type": "timestamp with time zone", "family": "text", "filled": false, "collation": null}, "message_id": {"name": "message_id", "type": "uuid", "family": "uuid", "filled": false, "collation": null}, "auto_analysis": {"name": "auto_analysis", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}}}, "messages": {"table": "public.messages", "columns": {"id": {"name": "id", "type": "uuid", "family": "uuid", "filled": true, "collation": null}, "text": {"name": "text", "type": "text", "family": "text", "filled": false, "collation": "\"default\""}, "org_id": {"name": "org_id", "type": "uuid", "family": "uuid", "filled": false, "collation": null}, "from_self": {"name": "from_self", "type": "boolean", "family": "text", "filled": false, "collation": null}, "created_at": {"name": "created_at", "type": "timestamp with time zone", "family": "text", "filled": false, "collation": null}, "conversation_id": {"name": "conversation_id", "type": "uuid", "family": "uuid", "filled": false, "collation": null}}}}', '[{"keys": "created_at, id", "name": "evalcore_calls_time_c86c7d", "part": "calls", "helps": "search, exports and counting calls", "table": "public.ai_call_logs", "column": "created_at", "schema": "public", "purpose": "calls_time", "trigram": false, "buildable": true}, {"keys": "message_id", "name": "evalcore_calls_message_0c3fa8", "part": "calls", "helps": "matching ratings to calls", "table": "public.ai_call_logs", "column": "message_id", "schema": "public", "purpose": "calls_message", "trigram": false, "buildable": true}, {"keys": "(conversation_id::text)", "name": "evalcore_calls_conversation_edc1b3", "part": "calls", "helps": "finding a conversation by its id", "table": "public.ai_call_logs", "column": "conversation_id", "schema": "public", "purpose": "calls_conversation", "trigram": false, "buildable": true}, {"keys": "(case when octet_length((user_message::text)) = length((user_message::text)) then lower((user_message::text) collate \"C\")\n        else replace(replace(lower(\n            normalize(regexp_replace(normalize((user_message::text), NFD) collate \"C\", ''[\\u0300-\\u036f]'', '''', ''g''), NFC)\n            collate \"default\"), ''ς'', ''σ''), ''ß'', ''ss'') collate \"C\" end)", "name": "evalcore_calls_question_c5a553", "part": "calls", "helps": "searching for rare words", "table": "public.ai_call_logs", "column": null, "schema": "public", "purpose": "calls_question", "trigram": true, "buildable": true}, {"keys": "id", "name": "evalcore_messages_id_e88c4c", "part": "messages", "helps": "matching ratings to messages", "table": "public.messages", "column": "id", "schema": "public", "purpose": "messages_id", "trigram": false, "buildable": true}, {"keys": "conversation_id, created_at", "name": "evalcore_messages_conversation_620612", "part": "messages", "helps": "opening a call with its history", "table": "public.messages", "column": "conversation_id", "schema": "public", "purpose": "messages_conversation", "trigram": false, "buildable": true}, {"keys": "created_at", "name": "evalcore_feedback_time_adc7ea", "part": "feedback", "helps": "counting ratings", "table": "public.ai_feedback", "column": "created_at", "schema": "public", "purpose": "feedback_time", "trigram": false, "buildable": true}, {"keys": "message_id, created_at", "name": "evalcore_feedback_message_6ca9e3", "part": "feedback", "helps": "finding a message''s newest rating", "table": "public.ai_feedback", "column": "message_id", "schema": "public", "purpose": "feedback_message", "trigram": false, "buildable": true}]');
INSERT INTO evalcore.replay_logs VALUES ('96febedf-b32c-4f4a-88e3-599789cf6575');
INSERT INTO evalcore.replay_logs VALUES ('e16c9c74-9e84-49cd-a566-2a06cb129fd4');
INSERT INTO evalcore.replay_logs VALUES ('fd90cea3-2585-4599-9397-2f62bbe141a3');
INSERT INTO evalcore.replay_logs VALUES ('e6ed9f7c-eff7-49d3-8300-1c708bf4fc23');
INSERT INTO evalcore.results VALUES ('ca10d43e-7b9b-4bd7-816c-cf8badbcd768', 'ea37343f6a8f', 'baa2e062-c9ce-471d-990a-dfb28344ca1b', 1, 'ok', 'You asked: Leave for zebra?', NULL, 7, 7, 42, 'leave', NULL, NULL, NULL, '96febedf-b32c-4f4a-88e3-599789cf6575', 'fake-1', '2027-01-04 13:07:03.834913+00');
INSERT INTO evalcore.results VALUES ('d49598aa-ca90-4f6d-8bf0-e5d7df3ea512', '7ac1bc3844e2', 'baa2e062-c9ce-471d-990a-dfb28344ca1b', 1, 'ok', 'You asked: Leave for zebra?', NULL, 13, 7, 42, 'leave', NULL, NULL, NULL, 'e16c9c74-9e84-49cd-a566-2a06cb129fd4', 'fake-1', '2027-01-04 13:07:03.914716+00');
INSERT INTO evalcore.results VALUES ('8780bec2-4fef-464e-8976-46f390341f23', '1f4241e5cdba', 'call-0852d31b-0593-4774-9f73-3dc0b6387027', 1, 'ok', 'You asked: Leave for zebra?', NULL, 4, 7, 42, 'leave', NULL, NULL, NULL, 'fd90cea3-2585-4599-9397-2f62bbe141a3', 'fake-1', '2027-01-04 13:07:04.040175+00');
INSERT INTO evalcore.results VALUES ('a9bcd501-c7df-4af4-a6c1-ebddd0ffa9c2', '345d805a9b10', 'variation-7082b03fc2f2', 1, 'ok', 'You asked: Holiday for zebra?', NULL, 7, 7, 42, 'leave', NULL, NULL, NULL, 'e6ed9f7c-eff7-49d3-8300-1c708bf4fc23', 'fake-1', '2027-01-04 13:07:04.093212+00');
INSERT INTO evalcore.run_items VALUES ('ea37343f6a8f', 'baa2e062-c9ce-471d-990a-dfb28344ca1b', 1, true, 'Leave for zebra?', '00000000-0000-4000-8000-00000000000a', '72df2be8-2061-4948-8e03-0bad8377a106', '0852d31b-0593-4774-9f73-3dc0b6387027', '{"person_id": "e6f336d6-73ac-45fd-9ee4-30acec20cc36", "department": null, "person_name": "Mx Zebra", "inbound_text": "Leave for zebra?", "conversation_history": [{"role": "user", "content": "Hello from zebra"}, {"role": "assistant", "content": "Hello zebra"}]}', 'whole', '{"reply": "No, zebra.", "intent": "leave", "comment": "Bad, says zebra", "question": "Leave for zebra?", "retrieved": [{"title": "File of zebra"}], "created_at": "2027-01-04T14:07:03.184281+01:00", "person_name": "Mx Zebra", "system_prompt": "Help zebra"}');
INSERT INTO evalcore.run_items VALUES ('7ac1bc3844e2', 'baa2e062-c9ce-471d-990a-dfb28344ca1b', 1, true, 'Leave for zebra?', '00000000-0000-4000-8000-00000000000a', '72df2be8-2061-4948-8e03-0bad8377a106', '0852d31b-0593-4774-9f73-3dc0b6387027', '{"person_id": "e6f336d6-73ac-45fd-9ee4-30acec20cc36", "department": null, "person_name": "Mx Zebra", "inbound_text": "Leave for zebra?", "conversation_history": [{"role": "user", "content": "Hello from zebra"}, {"role": "assistant", "content": "Hello zebra"}]}', 'whole', '{"reply": "No, zebra.", "intent": "leave", "comment": "Bad, says zebra", "question": "Leave for zebra?", "retrieved": [{"title": "File of zebra"}], "created_at": "2027-01-04T14:07:03.184281+01:00", "person_name": "Mx Zebra", "system_prompt": "Help zebra"}');
INSERT INTO evalcore.run_items VALUES ('1f4241e5cdba', 'call-0852d31b-0593-4774-9f73-3dc0b6387027', 0, false, 'Leave for zebra?', '00000000-0000-4000-8000-00000000000a', '72df2be8-2061-4948-8e03-0bad8377a106', '0852d31b-0593-4774-9f73-3dc0b6387027', '{"person_id": "e6f336d6-73ac-45fd-9ee4-30acec20cc36", "department": null, "person_name": "Mx Zebra", "inbound_text": "Leave for zebra?", "conversation_history": [{"role": "user", "content": "Hello from zebra"}, {"role": "assistant", "content": "Hello zebra"}]}', 'whole', '{"reply": "No, zebra.", "intent": "leave", "comment": "Bad, says zebra", "question": "Leave for zebra?", "retrieved": [{"title": "File of zebra"}], "created_at": "2027-01-04T14:07:03.184281+01:00", "person_name": "Mx Zebra", "system_prompt": "Help zebra"}');
INSERT INTO evalcore.run_items VALUES ('345d805a9b10', 'variation-7082b03fc2f2', 0, false, 'Holiday for zebra?', '00000000-0000-4000-8000-00000000000a', '72df2be8-2061-4948-8e03-0bad8377a106', NULL, '{"person_id": "e6f336d6-73ac-45fd-9ee4-30acec20cc36", "department": null, "person_name": "Mx Zebra", "inbound_text": "Holiday for zebra?", "conversation_history": []}', 'whole', '{"id": "d49598aa-ca90-4f6d-8bf0-e5d7df3ea512", "case": "baa2e062-c9ce-471d-990a-dfb28344ca1b", "error": null, "model": null, "reply": "You asked: Leave for zebra?", "intent": "leave", "repeat": 1, "status": "ok", "tokens": 42, "question": null, "retrieved": null, "created_at": "2027-01-04T14:07:03.914716+01:00", "latency_ms": 13, "agent_version": "fake-1", "system_prompt": null, "agent_latency_ms": 7}');
INSERT INTO evalcore.runs VALUES ('ea37343f6a8f', '00000000-0000-4000-8000-00000000000a', 'suite', NULL, NULL, 'Ann', 'http://agent.example/turn', 'fake-1', 4, 1, 60, 'done', NULL, false, '4503a22a56474f38acfd276d1f07819a', '2027-01-04 13:07:03.857547+00', '2027-01-04 13:07:03.793101+00');
INSERT INTO evalcore.runs VALUES ('7ac1bc3844e2', '00000000-0000-4000-8000-00000000000a', 'suite', NULL, NULL, 'Ann', 'http://agent.example/turn', 'fake-1', 4, 1, 60, 'done', NULL, false, '627d272894ea401fa625505280d8c393', '2027-01-04 13:07:03.934632+00', '2027-01-04 13:07:03.884112+00');
INSERT INTO evalcore.runs VALUES ('1f4241e5cdba', '00000000-0000-4000-8000-00000000000a', 'rerun', NULL, NULL, 'Ann', 'http://agent.example/turn', 'fake-1', 4, 1, 60, 'done', NULL, false, 'ed0874dbbcde4c4aa3bfa7d76c063e62', '2027-01-04 13:07:04.047226+00', '2027-01-04 13:07:04.030276+00');
INSERT INTO evalcore.runs VALUES ('345d805a9b10', '00000000-0000-4000-8000-00000000000a', 'rerun', 'Variation', NULL, 'Ann', 'http://agent.example/turn', 'fake-1', 4, 1, 60, 'done', NULL, false, '027af7141f1c489e8ff70bf89cf3a8d0', '2027-01-04 13:07:04.101504+00', '2027-01-04 13:07:04.079244+00');
INSERT INTO evalcore.suite_cases VALUES ('baa2e062-c9ce-471d-990a-dfb28344ca1b', 'Shared name');
INSERT INTO evalcore.verdicts VALUES ('7ac1bc3844e2', 'baa2e062-c9ce-471d-990a-dfb28344ca1b', 'production', 'Ann', false, 'better', 'Right for zebra', '2027-01-04 13:07:03.983257+00');
INSERT INTO public.ai_call_logs VALUES ('cada6753-fa07-4275-817b-ae36f99a736f', '2027-01-04 13:07:03.18048+00', '754e8793-96fb-4886-97d0-812785aedd9c', 'Hello from zebra', 'Hello zebra', NULL, NULL, NULL, '00000000-0000-4000-8000-00000000000a', '72df2be8-2061-4948-8e03-0bad8377a106', 'e6f336d6-73ac-45fd-9ee4-30acec20cc36', 'Mx Zebra', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.ai_call_logs VALUES ('0852d31b-0593-4774-9f73-3dc0b6387027', '2027-01-04 13:07:03.184281+00', 'd590c169-5a93-47dc-bb74-6d3f5b22a124', 'Leave for zebra?', 'No, zebra.', NULL, 'leave', NULL, '00000000-0000-4000-8000-00000000000a', '72df2be8-2061-4948-8e03-0bad8377a106', 'e6f336d6-73ac-45fd-9ee4-30acec20cc36', 'Mx Zebra', NULL, NULL, NULL, 'Help zebra', '[{"title": "File of zebra"}]');
INSERT INTO public.ai_feedback VALUES ('7fc6ee47-d4a2-4509-ade5-e8294f0c81e6', '2027-01-04 13:07:03.184281+00', 'b9db6bf9-c668-4bc0-8ea1-61e5fb4fe04f', 'negative', 'Bad, says zebra', 'Failed zebra', '00000000-0000-4000-8000-00000000000a');
INSERT INTO public.ai_test_cases VALUES ('baa2e062-c9ce-471d-990a-dfb28344ca1b', 'Leave for zebra?', 'Mx Zebra', NULL, '[{"role": "user", "content": "Hello from zebra"}, {"role": "assistant", "content": "Hello zebra"}]', 'Leave for zebra?', '0852d31b-0593-4774-9f73-3dc0b6387027', '2027-01-04 13:07:03.914716+00', 'You asked: Leave for zebra?', 13, 42, 'e16c9c74-9e84-49cd-a566-2a06cb129fd4', '00000000-0000-4000-8000-00000000000a', 'e6f336d6-73ac-45fd-9ee4-30acec20cc36');
INSERT INTO public.messages VALUES ('754e8793-96fb-4886-97d0-812785aedd9c', '2027-01-04 13:07:03.18048+00', '72df2be8-2061-4948-8e03-0bad8377a106', false, 'Hello from zebra', '00000000-0000-4000-8000-00000000000a');
INSERT INTO public.messages VALUES ('ede5c310-0172-430c-990d-a22ff6a53e17', '2027-01-04 13:07:03.18048+00', '72df2be8-2061-4948-8e03-0bad8377a106', true, 'Hello zebra', '00000000-0000-4000-8000-00000000000a');
INSERT INTO public.messages VALUES ('d590c169-5a93-47dc-bb74-6d3f5b22a124', '2027-01-04 13:07:03.184281+00', '72df2be8-2061-4948-8e03-0bad8377a106', false, 'Leave for zebra?', '00000000-0000-4000-8000-00000000000a');
INSERT INTO public.messages VALUES ('b9db6bf9-c668-4bc0-8ea1-61e5fb4fe04f', '2027-01-04 13:07:03.184281+00', '72df2be8-2061-4948-8e03-0bad8377a106', true, 'No, zebra.', '00000000-0000-4000-8000-00000000000a');
SELECT pg_catalog.setval('evalcore.case_details_position_seq', 4, true);
ALTER TABLE ONLY evalcore.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (case_id, created_at);
ALTER TABLE ONLY evalcore.case_details
    ADD CONSTRAINT case_details_pkey PRIMARY KEY (case_id);
ALTER TABLE ONLY evalcore.diagnoses
    ADD CONSTRAINT diagnoses_pkey PRIMARY KEY (feedback_id);
ALTER TABLE ONLY evalcore.embeddings
    ADD CONSTRAINT embeddings_pkey PRIMARY KEY (key, org_id);
ALTER TABLE ONLY evalcore.fixes
    ADD CONSTRAINT fixes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY evalcore.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY evalcore.replay_logs
    ADD CONSTRAINT replay_logs_pkey PRIMARY KEY (log_id);
ALTER TABLE ONLY evalcore.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (id);
ALTER TABLE ONLY evalcore.run_items
    ADD CONSTRAINT run_items_pkey PRIMARY KEY (run_id, item);
ALTER TABLE ONLY evalcore.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY evalcore.suite_cases
    ADD CONSTRAINT suite_cases_pkey PRIMARY KEY (case_id, suite);
ALTER TABLE ONLY evalcore.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (run_id, item, against, reviewer, blind);
ALTER TABLE ONLY public.ai_call_logs
    ADD CONSTRAINT ai_call_logs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ai_feedback
    ADD CONSTRAINT ai_feedback_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ai_test_cases
    ADD CONSTRAINT ai_test_cases_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id);
CREATE INDEX approvals_result_id_idx ON evalcore.approvals USING btree (result_id);
CREATE INDEX results_item_created_at_idx ON evalcore.results USING btree (item, created_at);
CREATE INDEX results_run_id_item_repeat_created_at_idx ON evalcore.results USING btree (run_id, item, repeat, created_at);
CREATE INDEX run_items_item_idx ON evalcore.run_items USING btree (item);
CREATE INDEX runs_created_at_idx ON evalcore.runs USING btree (created_at);
ALTER TABLE ONLY evalcore.approvals
    ADD CONSTRAINT approvals_result_id_fkey FOREIGN KEY (result_id) REFERENCES evalcore.results(id) ON DELETE CASCADE;
ALTER TABLE ONLY evalcore.results
    ADD CONSTRAINT results_run_id_item_fkey FOREIGN KEY (run_id, item) REFERENCES evalcore.run_items(run_id, item) ON DELETE CASCADE;
ALTER TABLE ONLY evalcore.run_items
    ADD CONSTRAINT run_items_run_id_fkey FOREIGN KEY (run_id) REFERENCES evalcore.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY evalcore.verdicts
    ADD CONSTRAINT verdicts_run_id_item_fkey FOREIGN KEY (run_id, item) REFERENCES evalcore.run_items(run_id, item) ON DELETE CASCADE;
ALTER TABLE evalcore.approvals ENABLE ROW LEVEL SECURITY;
ALTER TABLE evalcore.case_details ENABLE ROW LEVEL SECURITY;
ALTER TABLE evalcore.diagnoses ENABLE ROW LEVEL SECURITY;
ALTER TABLE evalcore.embeddings ENABLE ROW LEVEL SECURITY;
ALTER TABLE evalcore.fixes ENABLE ROW LEVEL SECURITY;
ALTER TABLE evalcore.installation ENABLE ROW LEVEL SECURITY;
ALTER TABLE evalcore.replay_logs ENABLE ROW LEVEL SECURITY;
ALTER TABLE evalcore.results ENABLE ROW LEVEL SECURITY;
ALTER TABLE evalcore.run_items ENABLE ROW LEVEL SECURITY;
ALTER TABLE evalcore.runs ENABLE ROW LEVEL SECURITY;
ALTER TABLE evalcore.suite_cases ENABLE ROW LEVEL SECURITY;
ALTER TABLE evalcore.verdicts ENABLE ROW LEVEL SECURITY;
ALTER TABLE public.ai_test_cases ENABLE ROW LEVEL SECURITY;
