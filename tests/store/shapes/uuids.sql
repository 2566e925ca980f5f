-- Fills the usual tables.
insert into messages (id, conversation_id, from_self, text, created_at)
select traffic.uuid(id), traffic.uuid(conversation), from_self, text, at from traffic.messages;
insert into ai_call_logs (id, message_id, user_message, response_text, intent, created_at)
select traffic.uuid(id), traffic.uuid(message), question, reply, intent, at from traffic.calls;
insert into ai_feedback (id, message_id, rating, auto_analysis, created_at)
select traffic.uuid(id), traffic.uuid(message), case when good then 'positive' else 'negative' end, diagnosis, at
from traffic.feedback;
