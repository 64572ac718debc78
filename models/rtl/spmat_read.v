// A PE's SpmatRead. To issue an entry is to read it from the entry RAM; its code and its row among
// this PE's rows come out at the end of that cycle. An empty column takes a cycle and reads nothing.
module spmat_read #(
    parameter CODE_BITS = 12,
    parameter INDEX_BITS = 4,
    parameter ENTRY_ROW_BITS = 11,
    parameter ROW_BITS = 5  // at least INDEX_BITS
) (
    input wire clk,
    input wire reset,

    input wire entry_write,
    input wire [ENTRY_ROW_BITS-1:0] entry_rows,  // how many have arrived; the next is written here
    input wire [CODE_BITS+INDEX_BITS-1:0] entry_data,

    input wire column_valid,
    input wire [ENTRY_ROW_BITS-1:0] column_start,
    input wire [ENTRY_ROW_BITS-1:0] column_end,
    input wire [15:0] column_value,
    output wire column_done,

    output reg issued,
    output wire [CODE_BITS-1:0] code,
    output wire [ROW_BITS-1:0] row,
    output reg [15:0] activation
);
  reg under_way;  // some of the column's entries have issued
  reg [ENTRY_ROW_BITS-1:0] resume;
  wire [ENTRY_ROW_BITS-1:0] address = under_way ? resume : column_start;
  wire [ENTRY_ROW_BITS-1:0] next_address = address + 1'b1;

  wire empty_column = column_valid && column_start == column_end;
  wire on_hand = address < entry_rows;
  wire issue = column_valid && !empty_column && on_hand;
  assign column_done = empty_column || (issue && next_address == column_end);

  wire [INDEX_BITS-1:0] skipped;
  block_ram #(.WIDTH(CODE_BITS + INDEX_BITS), .ADDRESS_BITS(ENTRY_ROW_BITS)) entries (
      .clk(clk),
      .write(entry_write),
      .write_address(entry_rows),
      .write_data(entry_data),
      .read(1'b1),
      .read_address(address),
      .read_data({code, skipped})
  );

  reg [ROW_BITS-1:0] first_free_row;
  assign row = first_free_row + {{(ROW_BITS - INDEX_BITS) {1'b0}}, skipped};

  always @(posedge clk) begin
    activation <= column_value;
    if (issue) resume <= next_address;
    if (!under_way) first_free_row <= 0;
    else if (issued) first_free_row <= row + 1'b1;
    if (reset) begin
      under_way <= 1'b0;
      issued <= 1'b0;
    end else begin
      under_way <= (under_way || issue) && !column_done;
      issued <= issue;
    end
  end
endmodule
