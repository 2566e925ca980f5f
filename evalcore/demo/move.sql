-- Moves each conversation as a whole, given the new endings in the conversations' order.
-- A row is placed by its distance from the ending: a shift of whole days would slip an hour at summer time.

with moves as materialized (
    select c.id, c.ends_at as old_end, new.ends_at as new_end
    from unnest(%s::timestamptz[]) with ordinality as new (ends_at, number)
    join demo.conversations c using (number)
), ratings as (
    update public.ai_feedback f set created_at = new_end - (old_end - f.created_at)
    from public.messages m join moves on moves.id = m.conversation_id
    where m.id = f.message_id
), calls as (
    update public.ai_call_logs l set created_at = new_end - (old_end - l.created_at)
    from moves where moves.id = l.conversation_id
), messages as (
    update public.messages m set created_at = new_end - (old_end - m.created_at)
    from moves where moves.id = m.conversation_id
)
update demo.conversations c set ends_at = new_end from moves where moves.id = c.id
