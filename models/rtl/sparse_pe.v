// A PE: pointer RAM -> activation FIFO -> SpmatRead -> multiplier and accumulators.
module sparse_pe #(
    parameter DEPTH = 8,
    parameter SLOT_BITS = 3,
    parameter WEIGHT_BITS = 12,
    parameter CODEBOOK_BITS = 0,
    parameter CODE_BITS = 12,
    parameter INDEX_BITS = 4,
    parameter ROW_BITS = 5,
    parameter POINTER_ROW_BITS = 10,
    parameter ENTRY_ROW_BITS = 11
) (
    input wire clk,
    input wire reset,

    input wire pointer_write,
    input wire [POINTER_ROW_BITS-1:0] pointer_rows,
    input wire [ENTRY_ROW_BITS-1:0] pointer_data,
    input wire entry_write,
    input wire [ENTRY_ROW_BITS-1:0] entry_rows,
    input wire [CODE_BITS+INDEX_BITS-1:0] entry_data,
    /* verilator lint_off UNUSEDSIGNAL */  // it is unused if CODEBOOK_BITS is 0
    input wire [(WEIGHT_BITS<<CODEBOOK_BITS)-1:0] codebook,
    /* verilator lint_on UNUSEDSIGNAL */

    // From and to the broadcast.
    input wire push,
    input wire [SLOT_BITS-1:0] push_slot,
    input wire [15:0] push_value,
    output wire full,
    output wire empty,

    // From PtrRead's control.
    input wire look,
    input wire [POINTER_ROW_BITS-1:0] look_row,
    input wire looked,
    input wire [SLOT_BITS-1:0] looked_slot,
    input wire [ENTRY_ROW_BITS-1:0] looked_base,

    input wire drain,
    input wire [ROW_BITS-1:0] drain_row,
    output wire [47:0] drain_sum
);
  wire [ENTRY_ROW_BITS-1:0] first_pointer, second_pointer;
  pointer_ram #(.WIDTH(ENTRY_ROW_BITS), .ROW_BITS(POINTER_ROW_BITS)) pointers (
      .clk(clk),
      .write(pointer_write),
      .write_row(pointer_rows),
      .write_data(pointer_data),
      .read(look),
      .read_row(look_row),
      .first(first_pointer),
      .second(second_pointer)
  );

  wire column_valid, column_done;
  wire [15:0] column_value;
  wire [ENTRY_ROW_BITS-1:0] column_start, column_end;
  act_fifo #(.DEPTH(DEPTH), .SLOT_BITS(SLOT_BITS), .SPAN_BITS(2 * ENTRY_ROW_BITS)) fifo (
      .clk(clk),
      .reset(reset),
      .push(push),
      .push_slot(push_slot),
      .push_value(push_value),
      .full(full),
      .empty(empty),
      .look(look),
      .looked(looked),
      .looked_slot(looked_slot),
      .looked_span({looked_base + first_pointer, looked_base + second_pointer}),
      .head_valid(column_valid),
      .head_value(column_value),
      .head_span({column_start, column_end}),
      .pop(column_done)
  );

  wire issued;
  wire [CODE_BITS-1:0] code;
  wire [ROW_BITS-1:0] row;
  wire [15:0] activation;
  spmat_read #(
      .CODE_BITS(CODE_BITS),
      .INDEX_BITS(INDEX_BITS),
      .ENTRY_ROW_BITS(ENTRY_ROW_BITS),
      .ROW_BITS(ROW_BITS)
  ) reader (
      .clk(clk),
      .reset(reset),
      .entry_write(entry_write),
      .entry_rows(entry_rows),
      .entry_data(entry_data),
      .column_valid(column_valid),
      .column_start(column_start),
      .column_end(column_end),
      .column_value(column_value),
      .column_done(column_done),
      .issued(issued),
      .code(code),
      .row(row),
      .activation(activation)
  );

  wire [WEIGHT_BITS-1:0] weight;
  generate
    if (CODEBOOK_BITS > 0) begin : shared_weights
      assign weight = codebook[code*WEIGHT_BITS+:WEIGHT_BITS];
    end else begin : plain_weights
      assign weight = code;
    end
  endgenerate

  wire multiply = issued && code != 0;  // code 0 is a filler, or a weight of zero
  spmv #(.WEIGHT_BITS(WEIGHT_BITS), .ROW_BITS(ROW_BITS)) mac (
      .clk(clk),
      .reset(reset),
      .valid(multiply),
      .weight(weight),
      .activation(activation),
      .row(row),
      .drain(drain),
      .drain_row(drain_row),
      .drain_sum(drain_sum)
  );
endmodule
