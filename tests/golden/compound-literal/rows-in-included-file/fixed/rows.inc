{table_0_data, 2},  // north
{table_1_data, 1},
