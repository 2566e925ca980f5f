-- Views over other tables, logs in partitions, and ratings as booleans.
create view messages as
select id, conversation as conversation_id, from_self, text, at as created_at from traffic.messages;
create view ai_feedback as
select id, message as message_id, good as rating, diagnosis as auto_analysis, at as created_at from traffic.feedback;
create table ai_call_logs (
    id integer, message_id integer, user_message text, response_text text, intent text, created_at timestamptz
) partition by range (created_at);
create table earlier_logs partition of ai_call_logs for values from (minvalue) to ('2026-06-10 00:00Z');
create table later_logs partition of ai_call_logs default;
insert into ai_call_logs select * from traffic.calls;
