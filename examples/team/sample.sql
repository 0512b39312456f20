CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE COLLATE NOCASE, plan TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, placed DATE, cents INTEGER);
CREATE TABLE tickets (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, opened DATE, status TEXT, subject TEXT);
CREATE TABLE incidents (id INTEGER PRIMARY KEY, service TEXT NOT NULL, log TEXT NOT NULL);

INSERT INTO customers VALUES (1, 'Example Bakery', 'starter'), (2, 'Sample Freight', 'enterprise');
INSERT INTO orders VALUES (1, 1, '2026-10-02', 4900), (2, 2, '2026-10-15', 240000), (3, 2, '2026-11-15', 265000);
INSERT INTO tickets VALUES
    (1, 1, '2026-10-20', 'closed', 'Invoice shows the wrong address'),
    (2, 2, '2026-11-03', 'closed', 'Payments failed for 40 minutes'),
    (3, 2, '2026-12-01', 'open', 'Needs single sign-on before renewing');
INSERT INTO incidents VALUES
    (41, 'checkout', '09:02 deployed 4.18, which retries failed payments
09:09 alert: 31% of payments time out
09:21 database pool found at 100%; the retries hold their transactions open
09:38 rolled back to 4.17
09:42 error rate normal'),
    (42, 'search', '14:00 nightly reindex started twelve hours late
14:12 alert: search takes 4 s
14:20 reindex paused
14:23 latency normal');
