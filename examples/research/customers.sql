-- Made-up companies. Mail for the domain .example reaches nobody.
CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  company TEXT NOT NULL,
  email TEXT NOT NULL,
  country TEXT NOT NULL,
  plan TEXT NOT NULL,
  signup_date DATE NOT NULL
);

INSERT INTO customers VALUES
  (1, 'Example Anvils', 'api@anvils.example', 'US', 'team', '2023-04-17'),
  (2, 'Sample Sprockets', 'api@sprockets.example', 'DE', 'scale', '2024-02-05'),
  (3, 'Placeholder Pianos', 'api@pianos.example', 'US', 'starter', '2024-11-30'),
  (4, 'Imaginary Kites', 'api@kites.example', 'US', 'scale', '2025-03-12'),
  (5, 'Fictional Ferries', 'api@ferries.example', 'JP', 'team', '2025-06-23');
