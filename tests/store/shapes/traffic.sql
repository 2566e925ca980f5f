-- The same traffic, from which each shape fills its own tables. In Amsterdam, 22:30 UTC is the next day.
create schema traffic;
create function traffic.uuid(n integer) returns uuid language sql as $$ select md5(n::text)::uuid $$;

create table traffic.messages as
select n as id, 1 as conversation, n % 2 = 0 as from_self, 'Line ' || n as text,
       timestamptz '2026-06-10 08:00Z' + (n - 1) / 2 * interval '1 min' as at
from generate_series(1, 20) n
union all values
    (21, 2, false, 'Hoe vraag ik verlof aan?', timestamptz '2026-06-09 22:30Z'),
    (22, 2, true, 'Via het portaal.', '2026-06-09 22:31Z'),
    (23, 2, false, 'En 100% in België?', '2026-06-09 22:32Z'),
    (24, 2, true, 'Dat weet ik niet.', '2026-06-09 22:33Z'),
    (25, 3, false, 'Verlof on the day after', '2026-06-10 22:30Z'),
    (26, 3, true, 'No.', '2026-06-10 22:31Z');

create table traffic.calls (id, message, question, reply, intent, at) as values
    (1, 19, 'Line 19', 'Line 20', 'payroll', timestamptz '2026-06-10 08:09Z'),
    (2, 21, 'Hoe vraag ik verlof aan?', 'Via het portaal.', 'leave', '2026-06-09 22:31Z'),
    (3, 24, 'En 100% in België?', 'Dat weet ik niet.', 'leave', '2026-06-09 22:33Z'),
    (4, 24, 'Routing', null, null, '2026-06-09 22:34Z'),
    (5, 25, 'Verlof on the day after', 'No.', 'leave', '2026-06-10 22:31Z');

create table traffic.feedback (id, message, good, diagnosis, at) as values
    (1, 20, false, 'Wrong month.', timestamptz '2026-06-10 09:00Z'),
    (2, 22, false, 'Taken back.', '2026-06-09 22:40Z'),
    (3, 22, true, null, '2026-06-09 22:41Z'),
    (4, 24, false, 'Nothing on Belgium.', '2026-06-09 22:42Z'),
    (5, null, false, null, '2026-06-10 12:00Z'),
    (6, 26, false, 'Outside the window.', '2026-06-10 22:40Z');
