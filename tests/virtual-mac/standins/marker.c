/* Linked into every stand-in, so that nothing simulated can pass for measured. */
const int anefleet_simulated = 1;
