"""What happens in the demo. Days count back from today, which is 0."""

DAYS = 126

FIXED_INTENT = "payroll"
FIXED_DAYS_AGO = 45
FIXED_DOCUMENT = "Pay dates"
FIX_NOTE = "Version 1.3 put the Pay dates document back in the search index."

RISING_INTENT = "leave"
RISING_DAYS_AGO = 18
RISING_WORD = "parental"

REGRESSION_INTENT = "expenses"
REGRESSION_WORD = "mileage"
