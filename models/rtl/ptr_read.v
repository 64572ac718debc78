// PtrRead's control. It follows the broadcasts, one a cycle, and addresses the pointer RAMs of all
// PEs. A column in block k starts at pointer row column + k and ends at the row after it.
module ptr_read #(
    parameter SLOT_BITS = 3,
    parameter COLUMN_BITS = 10,
    parameter BLOCK_BITS = 2,
    parameter POINTER_ROW_BITS = 10,  // at least COLUMN_BITS, and more than BLOCK_BITS
    parameter ENTRY_ROW_BITS = 11
) (
    input wire clk,
    input wire reset,

    input wire block_write,
    input wire [BLOCK_BITS-1:0] block_index,
    input wire [COLUMN_BITS-1:0] block_last_column,
    input wire [ENTRY_ROW_BITS-1:0] block_first_row,
    input wire [POINTER_ROW_BITS-1:0] pointer_origin,
    input wire [ENTRY_ROW_BITS-1:0] entry_origin,
    input wire [POINTER_ROW_BITS-1:0] pointer_rows,  // how many have arrived

    input wire push,
    input wire [SLOT_BITS-1:0] push_slot,
    input wire [COLUMN_BITS-1:0] push_column,

    output wire look,
    output wire [POINTER_ROW_BITS-1:0] look_row,
    // These follow `look` by a cycle, and so come with the pointers that it read.
    output reg looked,
    output reg [SLOT_BITS-1:0] looked_slot,
    output reg [ENTRY_ROW_BITS-1:0] looked_base
);
  localparam BLOCKS = 1 << BLOCK_BITS;

  reg [COLUMN_BITS-1:0] columns[0:(1<<SLOT_BITS)-1];
  reg [SLOT_BITS-1:0] slot;
  reg [SLOT_BITS:0] backlog;
  wire [COLUMN_BITS-1:0] column = columns[slot];

  // Skipped zeros can jump over blocks, so every block has its own comparator.
  reg [BLOCKS*COLUMN_BITS-1:0] last_columns;
  reg [ENTRY_ROW_BITS-1:0] first_rows[0:BLOCKS-1];
  reg [BLOCK_BITS-1:0] block;
  integer k;
  always @* begin
    block = 0;
    for (k = BLOCKS - 1; k >= 0; k = k - 1)
      if (column <= last_columns[k*COLUMN_BITS+:COLUMN_BITS]) block = k[BLOCK_BITS-1:0];
  end

  assign look_row = pointer_origin + {{(POINTER_ROW_BITS - COLUMN_BITS) {1'b0}}, column} +
      {{(POINTER_ROW_BITS - BLOCK_BITS) {1'b0}}, block};
  wire on_hand = look_row + 1'b1 < pointer_rows;
  assign look = backlog != 0 && on_hand;

  always @(posedge clk) begin
    if (block_write) begin
      last_columns[block_index*COLUMN_BITS+:COLUMN_BITS] <= block_last_column;
      first_rows[block_index] <= block_first_row;
    end
    if (push) columns[push_slot] <= push_column;
    looked_slot <= slot;
    looked_base <= entry_origin + first_rows[block];
    if (reset) begin
      slot <= 0;
      backlog <= 0;
      looked <= 1'b0;
    end else begin
      if (look) slot <= slot + 1'b1;
      if (push != look) backlog <= push ? backlog + 1'b1 : backlog - 1'b1;
      looked <= look;
    end
  end
endmodule
