-- What only its log holds, since the node was then killed.
UPDATE notes SET body = 'new' WHERE k = 'short';
DELETE FROM shop.orders WHERE id % 10 = 0;
