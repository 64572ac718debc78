// Loads one matrix of an `esesim export` into the channel, multiplies it by the exported input, and
// compares every sum with the exported one. Set the parameters to the design's, and run it with
//   +folder=DIR/matrices/NAME +rows=R +columns=C [+skip_zeros]
module export_bench #(
    parameter PES = 32,
    parameter DEPTH = 8,
    parameter WEIGHT_BITS = 12,
    parameter CODEBOOK_BITS = 0,
    parameter INDEX_BITS = 4,
    parameter COLUMN_BITS = 14,
    parameter ROW_BITS = 10,
    parameter ENTRY_ROW_BITS = 16
) (
    output int right_sums,
    output int cycles  // from the first broadcast to the last write
);
  localparam ENTRY_BITS = (CODEBOOK_BITS > 0 ? CODEBOOK_BITS : WEIGHT_BITS) + INDEX_BITS;

  logic clk = 0, reset = 1, start = 0, pointer_write = 0, entry_write = 0, block_write = 0;
  logic drain = 0, act_valid = 0, act_last = 0, act_none = 0;
  logic done, act_ready;
  logic [PES*ENTRY_ROW_BITS-1:0] pointer_data;
  logic [PES*ENTRY_BITS-1:0] entry_data;
  logic [(WEIGHT_BITS<<CODEBOOK_BITS)-1:0] codebook;
  logic [COLUMN_BITS-1:0] act_column;
  logic [15:0] act_value;
  logic [ROW_BITS-1:0] drain_row;
  logic [PES*48-1:0] drain_sums;

  // An export's pointers count from the first entry, so the whole matrix is one block.
  sparse_channel #(
      .PES(PES),
      .DEPTH(DEPTH),
      .WEIGHT_BITS(WEIGHT_BITS),
      .CODEBOOK_BITS(CODEBOOK_BITS),
      .INDEX_BITS(INDEX_BITS),
      .COLUMN_BITS(COLUMN_BITS),
      .ROW_BITS(ROW_BITS),
      .BLOCK_BITS(1),
      .POINTER_ROW_BITS(COLUMN_BITS),
      .ENTRY_ROW_BITS(ENTRY_ROW_BITS)
  ) dut (
      .block_index('0),
      .block_last_column('1),
      .block_first_row('0),
      .pointer_origin('0),
      .entry_origin('0),
      .*
  );

  string folder;
  int rows, columns;
  int entry_rows = 0;
  logic [31:0] words[1<<ENTRY_ROW_BITS];
  logic [PES*ENTRY_ROW_BITS-1:0] pointers[1<<COLUMN_BITS];
  logic [PES*ENTRY_BITS-1:0] entries[1<<ENTRY_ROW_BITS];
  logic [15:0] inputs[1<<COLUMN_BITS];
  logic [47:0] sums[PES<<ROW_BITS];

  task automatic tick;
    #5 clk = 1;
    #5 clk = 0;
    cycles++;
  endtask

  task automatic read_files;
    if ($value$plusargs("folder=%s", folder) == 0 || $value$plusargs("rows=%d", rows) == 0 ||
        $value$plusargs("columns=%d", columns) == 0)
      $fatal(1, "give +folder=, +rows= and +columns=");
    if (rows > PES << ROW_BITS) $fatal(1, "raise ROW_BITS");
    if (columns + 1 >= 1 << COLUMN_BITS) $fatal(1, "raise COLUMN_BITS");
    for (int p = 0; p < PES; p++) begin
      int count;
      $readmemh($sformatf("%s/pe%0d.pointers.hex", folder, p), words, 0, columns);
      for (int j = 0; j <= columns; j++)
        pointers[j][p*ENTRY_ROW_BITS+:ENTRY_ROW_BITS] = words[j][ENTRY_ROW_BITS-1:0];
      count = words[columns];
      if (count >= 1 << ENTRY_ROW_BITS) $fatal(1, "raise ENTRY_ROW_BITS");
      if (count > entry_rows) entry_rows = count;
      if (count > 0) $readmemh($sformatf("%s/pe%0d.entries.hex", folder, p), words, 0, count - 1);
      for (int i = 0; i < count; i++) entries[i][p*ENTRY_BITS+:ENTRY_BITS] = words[i][ENTRY_BITS-1:0];
    end
    if (CODEBOOK_BITS > 0) $readmemh({folder, "/codebook.hex"}, words, 0, (1 << CODEBOOK_BITS) - 1);
    for (int i = 0; i < 1 << CODEBOOK_BITS; i++)
      codebook[i*WEIGHT_BITS+:WEIGHT_BITS] = words[i][WEIGHT_BITS-1:0];
    $readmemh({folder, "/input.hex"}, inputs, 0, columns - 1);
    $readmemh({folder, "/sums.hex"}, sums, 0, rows - 1);
  endtask

  task automatic load;
    block_write = 1;
    for (int i = 0; i <= columns || i < entry_rows; i++) begin
      pointer_write = i <= columns;
      pointer_data = pointers[i[COLUMN_BITS-1:0]];
      entry_write = i < entry_rows;
      entry_data = entries[i];
      tick();
    end
    {block_write, pointer_write, entry_write} = 0;
  endtask

  task automatic multiply;
    bit skip_zeros = $test$plusargs("skip_zeros") != 0;
    int last = columns - 1;
    while (skip_zeros && last >= 0 && inputs[last] == 0) last--;
    start = 1;
    tick();
    start = 0;
    cycles = 0;
    act_valid = 1;
    act_none = last < 0;
    if (act_none) tick();
    for (int j = 0; j <= last; j++) begin
      if (!skip_zeros || inputs[j] != 0) begin
        act_column = j[COLUMN_BITS-1:0];
        act_value = inputs[j];
        act_last = j == last;
        while (!act_ready) tick();
        tick();
      end
    end
    act_valid = 0;
    while (!done) tick();
    tick();
  endtask

  // Leaves the sums zero, and counts those that were as exported.
  task automatic drain_all;
    right_sums = 0;
    drain = 1;
    for (int row = 0; row < rows; row++) begin
      drain_row = ROW_BITS'(row / PES);
      if (row % PES == 0) tick();
      if (drain_sums[row%PES*48+:48] === sums[row]) right_sums++;
    end
    drain = 0;
  endtask

  initial begin
    int product_cycles;
    read_files();
    tick();
    reset = 0;
    drain_all();
    load();
    multiply();
    product_cycles = cycles;
    drain_all();
    cycles = product_cycles;
    $display("%0d of %0d sums are right, after %0d cycles", right_sums, rows, cycles);
    $finish;
  end
endmodule
